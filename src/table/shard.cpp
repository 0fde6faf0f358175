#include "leanset/table/shard.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "leanset/base/error.hpp"
#include "leanset/parallel/node_memory.hpp"
#include "table/merge.hpp"

namespace leanset {
namespace {

/// Gives the columns, at most one for each rank, dictionaries that cover every shard. Each rank
/// merges one of them.
void merge_dictionaries(const Communicator& comm, std::span<Column*> columns) {
  std::vector<std::span<const double>> outgoing(comm.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    outgoing[i] = columns[i]->numbers.span().subspan(1);
  }
  std::vector<double> merged = merge_sorted(comm.all_to_all(outgoing));
  merged.erase(std::unique(merged.begin(), merged.end()), merged.end());
  merged.insert(merged.begin(), NAN);

  for (std::size_t i = 0; i < columns.size(); ++i) {
    Column& column = *columns[i];
    const Run run{0, std::cmp_equal(i, comm.rank()) ? merged.size() : 0};
    const Array<double> numbers = assemble<double>(comm, {&run, 1}, {merged.data(), run.count});
    std::vector<Code> new_code(column.numbers.size(), missing_code);
    Code place = 1;
    for (Code code = 1; code < new_code.size(); ++code) {
      while (numbers[place] < column.numbers[code]) ++place;
      new_code[code] = place;
    }
    column.codes = recode(column.codes, new_code, numbers.size());
    column.numbers = numbers;
  }
}

Codes assemble_codes(const Communicator& comm, std::span<const Run> runs, const Column& column) {
  return with_code_type(column.dictionary_size(), [&]<class T>(T) {
    return column.codes.visit([&]<class Held>(std::span<const Held> codes) -> Codes {
      if constexpr (std::is_same_v<Held, T>) return assemble(comm, runs, codes);
      return assemble<T>(comm, runs, std::vector<T>(codes.begin(), codes.end()));
    });
  });
}

}  // namespace

Shard in_rank_order(const Communicator& comm, Table table) {
  const Run run = run_in_rank_order(comm, table.rows());
  return {std::move(table), {run}};
}

Shard take_rows(const Communicator& comm, const Shard& shard, std::span<const Row> rows) {
  // Each run keeps its place in the order, and shrinks to the rows taken from it.
  std::vector<Run> runs;
  auto next = rows.begin();
  std::uint64_t local_end = 0;
  for (const Run& run : shard.runs) {
    local_end += run.count;
    const auto end = std::lower_bound(next, rows.end(), local_end);
    if (end != next) runs.push_back({run.first, static_cast<std::uint64_t>(end - next)});
    next = end;
  }
  const auto earlier = [](const Run& a, const Run& b) { return a.first < b.first; };
  std::uint64_t position = 0;
  auto own = runs.begin();
  for (const Run& run : merge_sorted(comm.all_gather(runs), earlier)) {
    if (own != runs.end() && own->first == run.first) (own++)->first = position;
    position += run.count;
  }
  return {take_rows(shard.table, rows), std::move(runs)};
}

Table replicate(const Communicator& comm, const Shard& shard) {
  if (comm.size() == 1) return shard.table;
  Table whole = shard.table;
  if (comm.sum(static_cast<std::int64_t>(whole.rows())) >= std::numeric_limits<Row>::max()) {
    throw Error("this step needs its rows whole on each node, and the limit is 4,294,967,294");
  }
  std::vector<Column*> numeric;
  for (auto* columns : {&whole.features, &whole.asides}) {
    for (Column& column : *columns) {
      if (column.is_numeric()) {
        numeric.push_back(&column);
      } else {
        column.codes = assemble_codes(comm, shard.runs, column);
      }
    }
  }
  for (std::span left(numeric); !left.empty();) {
    const auto batch = left.first(std::min<std::size_t>(left.size(), comm.size()));
    merge_dictionaries(comm, batch);
    for (Column* column : batch) column->codes = assemble_codes(comm, shard.runs, *column);
    left = left.subspan(batch.size());
  }
  if (comm.sum(whole.weights.empty() ? 0 : 1) > 0) {
    whole.weights = assemble<Weight>(comm, shard.runs, all_rows(shard.table).weights);
  }
  whole.labels = assemble(comm, shard.runs, shard.table.labels.span());
  return whole;
}

Shard shard_of(const Communicator& comm, const Table& whole) {
  const Run run = comm.part_of(whole.rows());
  std::vector<Row> rows(run.count);
  std::iota(rows.begin(), rows.end(), run.first);
  return {take_rows(whole, rows), {run}};
}

}  // namespace leanset
