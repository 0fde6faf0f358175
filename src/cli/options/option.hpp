#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace leanset {
struct Input;
class Learner;
}  // namespace leanset

namespace leanset::cli {

/// An enumeration or a bool that is given as a word. Make one with `choice`.
struct Choice {
  std::span<const std::string_view> words;
  /// Nothing, while an optional value is empty.
  std::function<std::optional<std::size_t>()> get;
  std::function<void(std::size_t)> set;
};

/// `words` has one for each value, in order.
template <class Enum>
Choice choice(Enum* value, std::span<const std::string_view> words) {
  return {words, [value] { return static_cast<std::size_t>(*value); },
          [value](std::size_t place) { *value = static_cast<Enum>(place); }};
}

template <class Enum>
Choice choice(std::optional<Enum>* value, std::span<const std::string_view> words) {
  const auto get = [value] {
    return *value ? std::optional(static_cast<std::size_t>(**value)) : std::nullopt;
  };
  return {words, get, [value](std::size_t place) { *value = static_cast<Enum>(place); }};
}

/// A flag that turns a setting off.
struct TurnsOff {
  bool* setting;
};

/// Where an option's value goes. What is there before parsing is the default. A bool is a flag.
/// An Input takes a list of files, or from Python a frame.
using Target = std::variant<bool*, TurnsOff, Input*, int*, std::int64_t*, std::uint64_t*, double*,
                            std::string*, Choice, std::optional<int>*, std::optional<std::int64_t>*,
                            std::optional<double>*, std::vector<std::string>*, std::vector<int>*>;

/// What becomes of the files that an option names. Outputs are checked before the command runs.
enum class File {
  none,
  read,
  /// If it is an archive, -o may name it too: the new archive holds all that it did.
  read_or_updated,
  written,
  written_or_piped
};

/// A caller's own learners, by the names that stand for them in `--classifier`.
using OwnLearners = std::map<std::string, std::shared_ptr<const Learner>>;

struct Rules {
  std::vector<std::string> choices;
  bool required = false;
  File file = File::none;
  /// False for an option that changes no result, which the archive's `job` leaves out.
  bool in_job = true;
  /// For `--help`: what happens while the target is empty.
  std::string if_absent;
  /// If the option chooses learners: where a caller may put its own.
  OwnLearners* own_learners = nullptr;
};

/// The parser, `--help`, the manual, job files, the archive's `job` and Python's keywords all come
/// from this.
struct Option {
  /// "--repeats", "-o,--output", or a bare word for a positional argument: "data".
  std::string names;
  /// What `--help` calls the value: "N", "FILE".
  std::string value_name;
  Target target;
  std::string help;
  Rules rules;
  /// If not empty, it takes the place of `label`, for a caller that has no flags.
  std::string keyword = {};

  /// Its name in a job file: its last name, without dashes.
  std::string key() const;
  /// Its name in a message: "--repeats", "DATA".
  std::string label() const;
  bool is_positional() const { return !names.starts_with('-'); }
  bool is_path() const { return rules.file != File::none; }
  bool is_output() const {
    return rules.file == File::written || rules.file == File::written_or_piped;
  }
  bool is_flag() const;
  bool is_list() const;
  bool is_text() const;
};

class Options {
 public:
  /// `usage` is the names, then the value's name if there is a value: "--repeats N". `help` starts
  /// in lower case and has no full stop; the choices and the default are added to it.
  void add(std::string_view usage, Target target, std::string help, Rules rules = {});

  auto begin() { return all_.begin(); }
  auto end() { return all_.end(); }
  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }
  const Option& operator[](std::size_t place) const { return all_[place]; }

 private:
  std::vector<Option> all_;
};

}  // namespace leanset::cli
