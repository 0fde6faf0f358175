#include "parallel/map.hpp"

#include "parallel/work_queue.hpp"

namespace leanset {

void parallel_for(const Communicator& comm, std::size_t count,
                  const std::function<void(std::size_t item)>& compute) {
  WorkQueue queue(comm, count);
  while (const auto item = queue.next()) compute(*item);
}

void map_messages(const Communicator& comm, std::size_t count,
                  const std::function<Message(std::size_t item)>& compute,
                  const Collector<Message>& collector) {
  const auto as_integers = [&](std::size_t item) {
    Message message = to_message(compute(item));
    std::vector<std::int64_t> integers(message.size() / sizeof(std::int64_t) + 1);
    std::ranges::copy(message, std::as_writable_bytes(std::span(integers)).begin());
    return integers;
  };
  const auto collect = [&](std::size_t item, std::span<const std::int64_t> integers) {
    collector.collect(item, from_message<Message>(std::as_bytes(integers)));
    collector.poll(false);
  };
  run_errands(comm, {count, as_integers, collect});
}

}  // namespace leanset
