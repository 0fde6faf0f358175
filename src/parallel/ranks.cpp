#include "parallel/ranks.hpp"

namespace leanset {

void run_on_ranks(const Context& context, const std::function<void(const Communicator&)>& job) {
  job(context.ranks ? *context.ranks : Communicator());
}

}  // namespace leanset
