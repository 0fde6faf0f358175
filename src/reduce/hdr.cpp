#include "leanset/reduce/hdr.hpp"

#include <utility>

#include "leanset/table/distinct.hpp"

namespace leanset {
namespace {

Shard merge_equal_bins(const Communicator& comm, const Shard& kept, const Reduction& reduction) {
  Shard binned{relabel(kept.table, reduction.features), kept.runs};
  if (!reduction.options.originals) return distinct_rows(comm, binned);
  binned.table.asides = kept.table.features;
  Shard merged = distinct_rows_with_asides(comm, binned);
  merged.table.features = std::exchange(merged.table.asides, {});
  return merged;
}

}  // namespace

Reduction hdr(const Communicator& comm, const Shard& distinct, const Ranking& ranking,
              const HdrOptions& options, Monitor& monitor) {
  return bin_and_merge(comm, distinct, selected_features(ranking), options, monitor);
}

Reduction bin_and_merge(const Communicator& comm, const Shard& distinct,
                        std::vector<std::size_t> columns, const HdrOptions& options,
                        Monitor& monitor) {
  const Shard kept{take_features(distinct.table, columns), distinct.runs};
  Reduction reduction{.options = options, .columns = std::move(columns)};
  reduction.features = monitor.time(
      comm, "binning", [&] { return fit_features(comm, kept.table, options.bins, options.scale); });
  reduction.rows =
      monitor.time(comm, "merging", [&] { return merge_equal_bins(comm, kept, reduction); });
  if (!options.weights) reduction.rows.table.weights = {};
  return reduction;
}

Shard apply_reduction(const Reduction& reduction, const Shard& rows) {
  const Table kept = take_features(rows.table, reduction.columns);
  return {reduction.options.originals ? kept : relabel(kept, reduction.features), rows.runs};
}

}  // namespace leanset
