#include "table/cut_out.hpp"

#include <algorithm>
#include <utility>

#include "table/exchange.hpp"

namespace leanset {

Table cut_out(const Table& shard, std::span<const Row> rows) {
  Table part = take_rows(shard, rows);
  for (std::size_t at = 0; at < part.features.size(); ++at) {
    if (part.features[at].is_numeric()) part.features[at] = take_numbers(shard.features[at], rows);
  }
  return part;
}

void drop_classes_without_rows(const Communicator& comm, Table& shard) {
  std::vector<Weight> weights = class_weights(shard);
  comm.sum_each(weights);
  std::vector<std::string> classes;
  std::vector<ClassId> new_ids(weights.size());
  for (std::size_t id = 0; id < weights.size(); ++id) {
    new_ids[id] = static_cast<ClassId>(classes.size());
    if (weights[id] > 0) classes.push_back(shard.classes[id]);
  }
  std::vector<ClassId> labels(shard.rows());
  std::ranges::transform(shard.labels, labels.begin(), [&](ClassId id) { return new_ids[id]; });
  const std::size_t normal = std::ranges::count_if(std::span(weights).first(shard.normal_classes()),
                                                   [](Weight weight) { return weight > 0; });
  shard.has_normal_class = normal > 0;
  shard.further_normal_classes = normal > 0 ? normal - 1 : 0;
  shard.classes = std::move(classes);
  shard.labels = std::move(labels);
}

}  // namespace leanset
