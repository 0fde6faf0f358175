#include <fmt/format.h>

#include "leanset/base/version.hpp"

int main() {
  fmt::print("leanset {}\n", leanset::version());
}
