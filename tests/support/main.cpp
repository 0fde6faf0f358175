#include <gtest/gtest.h>

#include <cstdlib>

#include "leanset/mpi.hpp"
#include "support/world.hpp"

namespace leanset {
namespace {
std::shared_ptr<const Communicator> world_ranks;
}

const Communicator& world() {
  return *world_ranks;
}

}  // namespace leanset

int main(int argc, char** argv) {
  // Property tests must repeat, and must draw the same cases on every rank.
  setenv("RC_PARAMS", "seed=1", 0);
  testing::InitGoogleTest(&argc, argv);
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr && std::getenv("PMI_SIZE") == nullptr) {
    leanset::world_ranks = std::make_shared<leanset::Communicator>();
    return RUN_ALL_TESTS();
  }
  // The tests run on one host, and Open MPI starts sooner if it looks for no fabric.
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self,vader", 0);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  leanset::world_ranks = leanset::adopt_ranks(MPI_COMM_WORLD);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
