// Tables that are held once on each host. Several columns share one piece of shared memory, since
// each piece costs system calls and waits.

#include <algorithm>
#include <limits>
#include <utility>

#include "leanset/error.hpp"
#include "parallel/host_memory.hpp"
#include "table/owners.hpp"
#include "table/shard.hpp"
#include "table/unite.hpp"

namespace leanset {
namespace {

using ColumnPointers = std::span<Column* const>;

std::size_t code_bytes(const Column& column) {
  return with_code_type(column.dictionary_size(), [](auto code) { return sizeof code; });
}

void for_each_batch(const Communicator& comm, Table& table, std::size_t rows, auto use) {
  std::vector<Column*> columns;
  for (auto* group : {&table.features, &table.metadata}) {
    for (Column& column : *group) columns.push_back(&column);
  }
  for (Column* column : columns) {
    const Codes& codes = column->codes;
    if (codes.bytes().size() == codes.size() * code_bytes(*column)) continue;
    column->codes = Codes::make(column->dictionary_size(), codes.size(),
                                [&](std::size_t row) { return codes[row]; });
  }
  const std::size_t most = columns_in_a_batch(comm, rows / 4);
  for (std::size_t first = 0; first < columns.size(); first += most) {
    use(ColumnPointers(columns).subspan(first, std::min(most, columns.size() - first)));
  }
}

/// In this order, the columns' codes can lie end to end and still be aligned.
std::vector<Column*> widest_first(ColumnPointers batch) {
  std::vector<Column*> columns(batch.begin(), batch.end());
  std::ranges::stable_sort(columns, std::greater(), [](Column* one) { return code_bytes(*one); });
  return columns;
}

/// Gives the columns the codes that lie end to end in `bytes`.
void adopt_codes(const std::vector<Column*>& columns, const HostBytes& bytes, std::size_t rows) {
  const std::byte* next = bytes.memory.get();
  for (Column* column : columns) {
    column->codes = with_code_type(column->dictionary_size(), [&]<class T>(T) -> Codes {
      return Array<T>(bytes.memory, {reinterpret_cast<const T*>(next), rows});
    });
    next += rows * code_bytes(*column);
  }
}

/// Each rank's dictionaries, held once on each host.
ArraysByRank<double> gather_dictionaries(const Communicator& comm,
                                         const std::vector<Array<double>>& owned) {
  if (comm.is_one_process()) return exchange_arrays(comm, ArraysByRank<double>(comm.size(), owned));
  std::vector<std::size_t> own_sizes;
  std::vector<double> joined;
  for (const Array<double>& numbers : owned) {
    own_sizes.push_back(numbers.size());
    if (owned.size() > 1) joined.insert(joined.end(), numbers.begin(), numbers.end());
  }
  const Array<double> all = concatenate<double>(comm, owned.size() == 1 ? owned[0].span() : joined);
  ArraysByRank<double> gathered;
  for (std::size_t first = 0; const std::vector<std::size_t>& sizes : comm.all_gather(own_sizes)) {
    gathered.emplace_back();
    for (const std::size_t size : sizes) {
      gathered.back().push_back(all.part(std::exchange(first, first + size), size));
    }
  }
  return gathered;
}

/// Gives the numeric columns dictionaries that cover every shard.
void unite_dictionaries(const Communicator& comm, ColumnPointers batch) {
  std::vector<Column*> columns;
  std::vector<Array<double>> dictionaries;
  for (Column* column : batch) {
    if (!column->is_numeric()) continue;
    columns.push_back(column);
    dictionaries.push_back(column->numbers);
  }

  std::vector<Array<double>> owned;
  ArraysByRank<Code> new_codes(comm.size());
  for (const auto& parts : send_to_owners(comm, dictionaries)) {
    UnitedDictionary united = unite(parts);
    owned.push_back(united.numbers);
    for (int rank = 0; rank < comm.size(); ++rank) {
      new_codes[rank].emplace_back(std::move(united.new_codes[rank]));
    }
  }
  new_codes = exchange_arrays(comm, new_codes);
  const ArraysByRank<double> all = gather_dictionaries(comm, owned);
  for (int owner = 0; owner < comm.size(); ++owner) {
    for (std::size_t item = 0; item < all[owner].size(); ++item) {
      Column& column = *columns[item * comm.size() + owner];
      column.numbers = all[owner][item];
      column.codes = recode(column.codes, new_codes[owner][item].span(), column.numbers.size());
    }
  }
}

void assemble_codes(const Communicator& comm, ColumnPointers batch, std::span<const Run> runs,
                    std::size_t rows) {
  const std::vector<Column*> columns = widest_first(batch);
  std::vector<Run> byte_runs;
  std::vector<std::byte> own_bytes;
  std::size_t start = 0;
  for (const Column* column : columns) {
    const std::size_t width = code_bytes(*column);
    for (const Run& run : runs) byte_runs.push_back({start + run.first * width, run.count * width});
    start += rows * width;
    const auto bytes = column->codes.bytes();
    own_bytes.insert(own_bytes.end(), bytes.begin(), bytes.end());
  }
  adopt_codes(columns, assemble_bytes(comm, byte_runs, own_bytes, 1), rows);
}

/// Writes this rank's part of the values at `rows`.
template <class T>
void pick_part(std::span<const T> values, std::span<const Row> rows, Run part, T* picked) {
  std::ranges::transform(rows.subspan(part.first, part.count), picked + part.first,
                         [values](Row row) { return values[row]; });
}

}  // namespace

Table replicate(const Communicator& comm, Shard shard) {
  Table table = std::move(shard.table);
  if (comm.size() == 1) return table;
  const std::size_t rows = comm.sum(static_cast<std::int64_t>(table.rows()));
  if (rows >= std::numeric_limits<Row>::max()) {
    throw Error("this step needs its rows whole on each host, and the limit is 4,294,967,294");
  }
  for_each_batch(comm, table, rows, [&](ColumnPointers batch) {
    unite_dictionaries(comm, batch);
    assemble_codes(comm, batch, shard.runs, rows);
  });
  if (comm.sum(table.weights.empty() ? 0 : 1) > 0) {
    table.weights = assemble<Weight>(comm, shard.runs, all_rows(table).weights);
  }
  if (tracks_source_rows(comm, table)) {
    table.source_rows = assemble(comm, shard.runs, table.source_rows.span());
  }
  table.labels = assemble(comm, shard.runs, table.labels.span());
  return table;
}

Table take_rows_on_host(const Communicator& comm, Table whole, std::span<const Row> rows) {
  if (comm.size() == 1) return take_rows(std::move(whole), rows);
  for_each_batch(comm, whole, rows.size(), [&](ColumnPointers batch) {
    const std::vector<Column*> columns = widest_first(batch);
    std::size_t row_bytes = 0;
    for (const Column* column : columns) row_bytes += code_bytes(*column);
    const HostBytes bytes = allocate_on_host(comm, rows.size() * row_bytes);
    // A rank's cells are in as few columns as can be, since it reads all over each of those.
    const Run cells = part_on_host(comm, rows.size() * columns.size());
    std::byte* next = bytes.memory.get();
    for (std::uint64_t start = 0; const Column* column : columns) {
      const std::uint64_t first = std::clamp(cells.first, start, start + rows.size());
      const std::uint64_t end = std::clamp(cells.end(), start, start + rows.size());
      column->codes.visit([&]<class T>(std::span<const T> codes) {
        pick_part(codes, rows, {first - start, end - first}, reinterpret_cast<T*>(next));
      });
      next += rows.size() * code_bytes(*column);
      start += rows.size();
    }
    comm.barrier();
    adopt_codes(columns, bytes, rows.size());
  });
  const auto picked = [&]<class T>(const Array<T>& values) {
    return fill_on_host<T>(comm, rows.size(), [&](std::span<T> out) {
      pick_part(values.span(), rows, part_on_host(comm, rows.size()), out.data());
    });
  };
  whole.labels = picked(whole.labels);
  if (!whole.weights.empty()) whole.weights = picked(whole.weights);
  if (!whole.source_rows.empty()) whole.source_rows = picked(whole.source_rows);
  return whole;
}

}  // namespace leanset
