#include <gtest/gtest.h>

#include <cstdlib>

#include "parallel/session.hpp"
#include "support/world.hpp"

namespace leanset {
namespace {
const Communicator* session_world = nullptr;
}

const Communicator& world() {
  return *session_world;
}

}  // namespace leanset

int main(int argc, char** argv) {
  // Property tests must repeat, and must draw the same cases on every rank.
  setenv("RC_PARAMS", "seed=1", 0);
  testing::InitGoogleTest(&argc, argv);
  return leanset::run_session([](const leanset::Communicator& comm) {
    leanset::session_world = &comm;
    return RUN_ALL_TESTS();
  });
}
