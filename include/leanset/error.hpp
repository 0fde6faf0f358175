#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace leanset {

/// How a caller writes an option in a message. It is given the option's name in a job file, such
/// as "max-loss", and a command line would put its dashes before that.
using OptionSpelling = std::function<std::string(std::string_view option)>;

/// The library's own spelling: `max_loss`.
std::string keyword_spelling(std::string_view option);

/// Bad input, or a failure whose cause the message names. It may be thrown on any one rank.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message);

  /// As `what`, with the options spelt in the caller's way.
  std::string message(const OptionSpelling& spelling) const;
  /// With the options not yet spelt, to quote in another Error.
  std::string unspelt_message() const { return unspelt_.what(); }

 private:
  std::runtime_error unspelt_;  ///< Unlike a string, it is copied without throwing.
};

/// A wrong option. The message gives its name, its value and the rule that it breaks.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// The caller asked a workflow to stop. The message says what was saved.
class Stopped : public Error {
 public:
  using Error::Error;
};

}  // namespace leanset
