#include "parallel/agreement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "leanset/error.hpp"

namespace leanset {

void require_agreement(const Communicator& comm, std::string_view contents,
                       std::string_view source) {
  if (!std::ranges::equal(comm.broadcast(contents), contents)) {
    throw Error(
        fmt::format("{} has different contents on rank {} and on rank 0", source, comm.rank()));
  }
  comm.barrier();
}

}  // namespace leanset
