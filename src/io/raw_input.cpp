#include "io/raw_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/assert.hpp"
#include "base/joined.hpp"
#include "io/coding/labels.hpp"
#include "io/limits.hpp"
#include "io/origin.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

/// Notes where rows stand in the input. A rank learns where its share starts only after the round,
/// so until then it counts from the start of the share.
class RowTracker {
 public:
  void begin_table(const Header& header, bool labels_by_file) {
    if (labels_by_file) labelled_tables_.push_back(origin_.tables.size());
    origin_.tables.push_back({header.input, header.names(), header.spelt_names});
  }

  void add_file_labels(const RawTable& raw) {
    for (std::size_t file = 0; file < labelled_tables_.size(); ++file) {
      RowOrigin::SourceTable& table = origin_.tables[labelled_tables_[file]];
      table.label = raw.labelled_files[file].label;
      table.label_column = raw.label.name();
    }
  }

  void add_lines(const ColumnBatch& batch) {
    std::vector<RowOrigin::LineRun>& lines = origin_.lines;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      const bool goes_on = lines.size() > placed_lines_ &&
                           lines.back().first_row + lines.back().rows == batch.positions[row] &&
                           lines.back().first_line + lines.back().rows == batch.lines[row];
      if (!goes_on) {
        lines.push_back({batch.positions[row], batch.lines[row], 0, origin_.tables.size() - 1});
      }
      ++lines.back().rows;
    }
  }

  void add_kept_rows(const ColumnBatch& batch) {
    source_rows_.insert(source_rows_.end(), batch.positions.begin(), batch.positions.end());
  }

  void end_round(const Communicator& comm, std::int64_t positions) {
    const std::vector<std::int64_t> shares = comm.all_gather_one(positions);
    const std::int64_t first = std::reduce(shares.begin(), shares.begin() + comm.rank(), next_);
    next_ = std::reduce(shares.begin(), shares.end(), next_);
    for (; placed_rows_ < source_rows_.size(); ++placed_rows_) source_rows_[placed_rows_] += first;
    for (; placed_lines_ < origin_.lines.size(); ++placed_lines_) {
      origin_.lines[placed_lines_].first_row += first;
    }
  }

  void end_table(bool has_row_weights) { origin_.tables.back().has_row_weights = has_row_weights; }

  void finish(const Communicator& comm, const OpenInput& input, const InputReader& reader,
              Data& data) {
    LEANSET_ASSERT(placed_rows_ == source_rows_.size());
    std::vector<RowOrigin::LineRun> lines = joined(comm.all_gather(origin_.lines));
    std::ranges::sort(lines, {}, &RowOrigin::LineRun::first_row);
    data.origin = std::make_shared<const RowOrigin>(
        RowOrigin{input, reader.records(), std::move(origin_.tables), std::move(lines)});
    data.shard.table.source_rows = std::move(source_rows_);
  }

 private:
  RowOrigin origin_;
  std::vector<std::size_t> labelled_tables_;
  std::vector<std::int64_t> source_rows_;
  std::size_t placed_rows_ = 0;
  std::size_t placed_lines_ = 0;
  /// The position at which the next round starts.
  std::int64_t next_ = 0;
};

/// Where this rank's rows stand among all that were kept, given how many it kept in each round.
std::vector<Run> place_rounds(const Communicator& comm,
                              const std::vector<std::uint32_t>& rows_of_round) {
  const auto all = comm.all_gather(rows_of_round);
  std::vector<Run> runs;
  std::uint64_t position = 0;
  for (std::size_t round = 0; round < rows_of_round.size(); ++round) {
    for (int rank = 0; rank < comm.size(); position += all[rank++][round]) {
      if (rank != comm.rank() || all[rank][round] == 0) continue;
      if (runs.empty() || runs.back().end() != position) runs.push_back({position, 0});
      runs.back().count += all[rank][round];
    }
  }
  return runs;
}

std::vector<Weight> take_weights(const Communicator& comm, RawTable& raw) {
  std::vector<Weight> weights = std::move(raw.weights);
  if (comm.sum(!weights.empty()) == 0) return {};
  weights.resize(raw.rows, 1);
  const auto capped_sum = [](const std::vector<Weight>& values) {
    return std::accumulate(values.begin(), values.end(), Weight{0}, [](Weight sum, Weight value) {
      return std::min(sum + value, most_weight + 1);
    });
  };
  if (capped_sum(comm.all_gather_one(capped_sum(weights))) > most_weight) {
    throw Error(fmt::format("the rows' weights add up to more than the limit of {}", most_weight));
  }
  return weights;
}

void count_rows_and_cells(const Communicator& comm, RawInput& input) {
  const RawTable& raw = *input.table;
  std::vector<std::int64_t> counts = {static_cast<std::int64_t>(raw.rows), raw.unlabelled_rows,
                                      raw.untimed_rows};
  for (const ColumnBuilder& column : raw.features) counts.push_back(column.infinite_cells());
  comm.sum_each(counts);
  input.data.summary.rows = counts[0];
  input.data.summary.unlabelled_rows = counts[1];
  input.data.summary.untimed_rows = counts[2];
  for (std::size_t index = 0; index < raw.features.size(); ++index) {
    input.infinite_cells[raw.features[index].name()] = counts[3 + index];
  }
}

}  // namespace

RawInput read_raw(const Communicator& comm, const OpenInput& input, const Plan& plan,
                  const Binder& bind, const KeptRows& keep) {
  RawInput result;
  InputReader reader(comm, input);
  std::optional<RowTracker> tracker;
  if (keep.source_rows) tracker.emplace();
  std::vector<std::uint32_t> rows_of_round;
  while (Header* const header = reader.next_table()) {
    Binding binding = bind(*header);
    reader.note_absent(absent_features(plan, binding));
    if (keep.ignores_labels) binding.label.reset();
    binding.labels_by_file &= !keep.ignores_labels;
    if (!result.table) result.table = std::make_unique<RawTable>(plan, keep.unlabelled);
    RawTable& raw = *result.table;
    Coder coder(binding, *header, reader.expected_rows(), raw);
    const BatchSink code = [&](ColumnBatch& batch) {
      if (tracker) tracker->add_lines(batch);
      coder.add(batch);
      if (tracker) tracker->add_kept_rows(batch);
    };
    if (tracker) tracker->begin_table(*header, binding.labels_by_file);
    std::size_t rows_before = raw.rows;
    while (const std::optional<std::int64_t> positions = reader.read_round(code)) {
      rows_of_round.push_back(raw.rows - std::exchange(rows_before, raw.rows));
      if (tracker) tracker->end_round(comm, *positions);
    }
    if (tracker) tracker->end_table(comm.sum(coder.has_weighed() && !binding.weight) > 0);
  }
  LEANSET_ASSERT(result.table != nullptr);
  const Names numbered = spell_file_labels(plan, *result.table);
  if (tracker) tracker->add_file_labels(*result.table);

  Data& data = result.data;
  for (const SourceRecord& record : reader.records()) {
    data.summary.input_names.push_back(record.name);
    data.summary.input_sizes.push_back(record.size);
    data.summary.input_checksums.push_back(fmt::format("{:016x}", record.checksum));
  }
  data.summary.was_cut = reader.was_cut();
  result.notes = reader.notes();
  if (!numbered.empty()) {
    result.notes.push_back("files whose names differ only in a final number are one class: " +
                           shown_list(numbered));
  }
  count_rows_and_cells(comm, result);
  data.marks = std::move(result.table->marks);
  if (comm.sum(!data.marks.empty()) > 0 || keep.marks) data.marks.resize(result.table->rows);
  data.shard.runs = place_rounds(comm, rows_of_round);
  data.shard.table.weights = take_weights(comm, *result.table);
  if (!tracker) return result;
  tracker->finish(comm, input, reader, data);
  for (const ColumnBuilder& column : result.table->features) {
    result.listed_infinite_cells[column.name()] = column.list_infinite_cells();
  }
  return result;
}

}  // namespace leanset::io
