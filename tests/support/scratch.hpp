#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <fstream>
#include <string>

#include "support/world.hpp"

namespace leanset {

/// A path that all ranks share. The root writes and removes the file.
class Scratch {
 public:
  explicit Scratch(const std::string& text, const std::string& ending = ".csv") {
    static std::atomic<int> count = 0;
    path_ = fmt::format("{}leanset-read-{}-{}{}", testing::TempDir(),
                        world().all_gather_one(getpid()).front(),
                        world().all_gather_one(++count).front(), ending);
    if (world().is_root()) std::ofstream(path_) << text;
    world().barrier();
  }
  ~Scratch() {
    if (world().is_root()) std::remove(path_.c_str());
  }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace leanset
