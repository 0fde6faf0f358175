#pragma once

#include <stdexcept>

namespace leanset {

/// Bad input, or a failure whose cause the message names. It may be thrown on any one rank.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A wrong option. The message gives its name, its value and the rule that it breaks.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace leanset
