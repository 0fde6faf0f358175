// Data sets ship with licences, manifests and lists of their features, and the last are often CSV
// files themselves. So a small member counts as a table only if it is like the main one. That is
// the first large member, or else the table with the most digits. Small members wait in memory
// until it is known, so one pass is enough, and a pipe will do.

#include "io/text/members.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>
#include <optional>
#include <tuple>
#include <utility>

#include "base/names.hpp"
#include "io/limits.hpp"
#include "io/text/header.hpp"
#include "io/text/records.hpp"
#include "io/text/scan.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

constexpr std::size_t large_member = 1 << 18;

struct Member {
  std::string path;
  std::string name;
  /// All of a small member, and the start of a large one.
  std::string text;
  /// Empty if it has no header that can be read.
  Names columns;
  std::ptrdiff_t digits = 0;
  bool is_large = false;
};

std::string extension_of(std::string_view path) {
  return lower_case(std::filesystem::path(path).extension().string());
}

Member read_member(ByteSource& archive) {
  Member member{.path = archive.member(), .name = archive.name()};
  std::string& text = member.text;
  text.resize(large_member + text_padding);
  std::size_t size = 0;
  for (std::size_t count = 1; count > 0 && size < large_member; size += count) {
    count = archive.read({text.data() + size, large_member - size});
  }
  member.is_large = size == large_member;
  const std::string_view start(text.data(), size);
  member.digits = std::ranges::count_if(start, is_digit);
  try {
    const TextStart opening{member.name, member.is_large ? whole_lines(start) : start, true};
    if (start.find('\0') == npos)
      member.columns = read_header(opening).value_or(TextHeader()).names();
  } catch (const Error&) {
    member.columns.clear();
  }
  text.resize(size);
  text.shrink_to_fit();
  return member;
}

// In doubt it is a table, since a table with the wrong columns or a fault is then refused.
bool is_table_like(const Member& member, const Member& main) {
  if (member.is_large || member.path == main.path) return true;
  if (member.columns.empty()) {
    const std::string extension = extension_of(member.path);
    return extension == extension_of(main.path) && extension != ".txt";
  }
  if (member.digits > 0 && 4 * member.columns.size() > 3 * main.columns.size()) {
    return !main.columns.empty();
  }
  const std::size_t shared = std::ranges::count_if(member.columns, [&](const std::string& name) {
    return !name.starts_with("column_") && find_name(main.columns, name);
  });
  return 2 * shared >= std::max(member.columns.size(), main.columns.size());
}

class Tables final : public ByteSource {
 public:
  explicit Tables(std::unique_ptr<ByteSource> archive) : archive_(std::move(archive)) {
    for (std::size_t bytes = 0; bytes < longest_record && hold_next();) {
      if (held_.back().is_large) break;
      bytes += held_.back().text.size();
    }
    if (held_.empty()) throw Error(fmt::format("{} is not a table", archive_->name()));
    main_ = *std::ranges::max_element(held_, {}, [](const Member& member) {
      return std::tuple(member.is_large, member.columns.size() > 1, member.digits);
    });
    find_table();
  }

  bool next_member() override { return find_table(); }
  std::string member() const override { return current_.path; }
  std::string name() const override { return current_.name; }
  std::vector<std::string> passed_over() const override { return passed_over_; }

 private:
  bool hold_next() {
    while (!has_ended_) {
      has_ended_ = std::exchange(has_begun_, true) && !archive_->next_member();
      if (has_ended_) break;
      if (!is_named_as_note(archive_->member())) {
        held_.push_back(read_member(*archive_));
        return true;
      }
      passed_over_.push_back(archive_->member());
    }
    return false;
  }

  bool find_table() {
    while (!held_.empty() || hold_next()) {
      current_ = std::move(held_.front());
      held_.pop_front();
      taken_ = 0;
      if (is_table_like(current_, main_)) return true;
      passed_over_.push_back(current_.path);
    }
    return false;
  }

  // A large member is always the last that is held, so the archive stands where its text ends.
  std::size_t read_next(std::span<char> into) override {
    const std::size_t count = current_.text.copy(into.data(), into.size(), taken_);
    taken_ += count;
    return count == 0 && current_.is_large ? archive_->read(into) : count;
  }

  std::unique_ptr<ByteSource> archive_;
  bool has_begun_ = false;
  bool has_ended_ = false;
  std::deque<Member> held_;
  Member main_;
  Member current_;
  std::size_t taken_ = 0;
  std::vector<std::string> passed_over_;
};

}  // namespace

bool is_named_as_note(std::string_view path) {
  constexpr std::array stems = {"readme", "license", "licence", "copying", "citation", "changelog"};
  constexpr std::array extensions = {".md",  ".pdf", ".html", ".htm", ".doc", ".docx", ".rtf",
                                     ".png", ".jpg", ".jpeg", ".svg", ".py",  ".ipynb"};
  const std::string stem = lower_case(std::filesystem::path(path).stem().string());
  const std::string extension = extension_of(path);
  return std::ranges::count(stems, stem) > 0 || std::ranges::count(extensions, extension) > 0 ||
         (stem.starts_with('_') && extension.empty());
}

std::unique_ptr<ByteSource> without_notes(std::unique_ptr<ByteSource> archive) {
  return std::make_unique<Tables>(std::move(archive));
}

std::string passed_over_note(std::string_view input, const std::vector<std::string>& names) {
  return fmt::format("passed over in {}, as notes and not rows: {}", input, shown_list(names));
}

}  // namespace leanset::io
