// Duplicate removal by hashing, with the rows partitioned among ranks by hash (Graefe, "Query
// evaluation techniques for large databases", ACM Computing Surveys 25(2), 1993). A row's hash
// depends on its values alone, so the order of the hashes is the same at any rank count.
//
// A hash only proposes that two rows are equal. The proposals are checked a column at a time, and
// the rare row that fails is settled by comparing whole rows.

#include "table/distinct.hpp"

#include <algorithm>
#include <compare>
#include <numeric>
#include <optional>

#include "base/assert.hpp"
#include "base/random.hpp"
#include "parallel/host_memory.hpp"
#include "table/exchange.hpp"
#include "table/pick.hpp"
#include "table/row_hash.hpp"

namespace leanset {
namespace {

std::vector<Codes> feature_codes(const Table& table) {
  std::vector<Codes> columns;
  columns.reserve(table.features.size() + 1);
  for (const Column& column : table.features) columns.push_back(column.codes);
  return columns;
}

/// Dictionaries are sorted or common to all shards, so all ranks agree on this order.
std::strong_ordering compare_rows(std::span<const Codes> columns, Row a, Row b) {
  for (const Codes& codes : columns) {
    if (const auto order = codes[a] <=> codes[b]; order != 0) return order;
  }
  return std::strong_ordering::equal;
}

/// For each row, the first row that is equal to it in all the columns.
std::vector<Row> first_equal_rows(std::span<const Codes> columns, const Hashes& hashes) {
  std::vector<Row> first = HashIndex(hashes).find(hashes);
  std::vector<Row> repeats;
  for (Row row = 0; row < first.size(); ++row) {
    if (first[row] != row) repeats.push_back(row);
  }

  std::vector<Row> collided;
  for (const Codes& column : columns) {
    column.visit([&](auto codes) {
      Code difference = 0;
      for (const Row row : repeats) difference |= codes[row] ^ codes[first[row]];
      if (difference == 0) return;
      const auto differ =
          std::ranges::partition(repeats, [&](Row row) { return codes[row] == codes[first[row]]; });
      collided.insert(collided.end(), differ.begin(), differ.end());
      repeats.erase(differ.begin(), differ.end());
    });
  }

  std::ranges::sort(collided, [&](Row a, Row b) {
    const auto order = compare_rows(columns, a, b);
    return order != 0 ? order < 0 : a < b;
  });
  for (std::size_t at = 0; at < collided.size(); ++at) {
    const bool repeated = at > 0 && compare_rows(columns, collided[at - 1], collided[at]) == 0;
    first[collided[at]] = repeated ? first[collided[at - 1]] : collided[at];
  }
  return first;
}

RowGroups group_rows(std::span<const Codes> columns, const Hashes& hashes) {
  RowGroups groups{.group_of_row = first_equal_rows(columns, hashes)};
  for (Row row = 0; row < hashes.size(); ++row) {
    Row& entry = groups.group_of_row[row];
    if (entry == row) {
      entry = groups.first_row.size();
      groups.first_row.push_back(row);
    } else {
      entry = groups.group_of_row[entry];
    }
  }
  return groups;
}

/// One row for each distinct row of a table, by hash, then by values, then by class.
struct Merged {
  std::vector<Row> rows;
  std::vector<Weight> weights;
  Hashes hashes;
  /// The lowest of the rows merged into each. Empty if the table's are not tracked.
  std::vector<std::int64_t> source_rows;
  /// For each row of the table, its position in `rows`. Empty unless it was asked for.
  std::vector<Row> position_of_row;
};

enum class WithMap : bool { no, yes };

/// For each group, the row whose metadata have the lowest hash. That depends on no row order.
std::vector<Row> representatives(const Table& table, const RowGroups& groups) {
  std::vector<Row> chosen = groups.first_row;
  if (table.metadata.empty()) return chosen;
  const Hashes hashes = hash_rows(table.metadata, table.rows());
  for (Row row = 0; row < table.rows(); ++row) {
    Row& best = chosen[groups.group_of_row[row]];
    if (hashes[row] < hashes[best]) best = row;
  }
  return chosen;
}

/// The positions of these different rows by hash, and where hashes are equal by their cells.
std::vector<Row> canonical_order(std::span<const Codes> columns, std::span<const Row> rows,
                                 const Hashes& hashes) {
  std::vector<Row> order = order_by_hash(hashes);
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    while (end < order.size() && hashes[order[end]] == hashes[order[first]]) ++end;
    if (end - first == 1) continue;
    std::sort(order.begin() + first, order.begin() + end,
              [&](Row a, Row b) { return compare_rows(columns, rows[a], rows[b]) < 0; });
  }
  return order;
}

/// `hashes` are those of the rows' features.
Merged merge_rows(const Table& table, Hashes hashes, HashBits bits, WithMap with_map) {
  std::vector<Codes> columns = feature_codes(table);
  columns.emplace_back(table.labels);
  // The class is part of the hash while rows are grouped. It is then taken out again, so that rows
  // with equal features end up adjacent.
  const auto class_hash = [&](Row row) { return scramble(table.labels[row]) & bits.mask; };
  for (Row row = 0; row < table.rows(); ++row) hashes[row] ^= class_hash(row);
  RowGroups groups = group_rows(columns, hashes);
  const std::vector<Row> chosen = representatives(table, groups);
  hashes = pick(hashes, chosen);
  for (Row group = 0; group < chosen.size(); ++group) hashes[group] ^= class_hash(chosen[group]);
  const std::vector<Row> order = canonical_order(columns, chosen, hashes);

  std::vector<Row> position_of_group = std::move(groups.first_row);
  for (Row at = 0; at < order.size(); ++at) position_of_group[order[at]] = at;
  std::vector<Row> positions = std::move(groups.group_of_row);
  for (Row& entry : positions) entry = position_of_group[entry];

  Merged merged{.rows = pick(chosen, order), .hashes = pick(hashes, order)};
  hashes = Hashes();
  merged.weights.resize(order.size());
  for (Row row = 0; row < table.rows(); ++row) merged.weights[positions[row]] += table.weight(row);
  if (!table.source_rows.empty()) {
    merged.source_rows = pick(table.source_rows, merged.rows);
    for (Row row = 0; row < table.rows(); ++row) {
      std::int64_t& lowest = merged.source_rows[positions[row]];
      lowest = std::min(lowest, table.source_rows[row]);
    }
  }
  if (with_map == WithMap::yes) merged.position_of_row = std::move(positions);
  return merged;
}

/// Each rank owns an equal part of the range of hashes.
Routes routes_to_owners(const Communicator& comm, const Merged& merged) {
  Routes routes{.rows = merged.rows};
  for (int rank = 0; rank <= comm.size(); ++rank) {
    const auto start = std::ranges::partition_point(merged.hashes, [&](std::uint64_t hash) {
      return static_cast<int>(scale_bits(hash, comm.size())) < rank;
    });
    routes.starts.push_back(start - merged.hashes.begin());
  }
  return routes;
}

/// Replaces the table by the merged rows that are routed to this rank, and returns their hashes.
/// One column is in flight at a time.
Hashes send_rows(const Communicator& comm, const Routes& routes, const Merged& merged,
                 Table& table) {
  if (tracks_source_rows(comm, table)) {
    table.source_rows = exchange_values<std::int64_t>(comm, routes, merged.source_rows);
  }
  for (auto* columns : {&table.features, &table.metadata}) {
    for (Column& column : *columns) column = exchange_column(comm, routes, column);
  }
  table.labels = exchange_values<ClassId>(comm, routes, pick(table.labels, merged.rows));
  table.weights = exchange_values<Weight>(comm, routes, merged.weights);
  return exchange_values<std::uint64_t>(comm, routes, merged.hashes);
}

/// Each rank merges its own rows, and sends them to the owners of their hashes, which merge again.
MappedDistinctRows merge_over_ranks(const Communicator& comm, Table table, HashBits bits,
                                    WithMap with_map) {
  Merged merged = merge_rows(table, hash_features(table, bits), bits, with_map);
  std::vector<Row> sent_position_of_row;
  Routes back;
  if (comm.size() > 1) {
    const Routes routes = routes_to_owners(comm, merged);
    Hashes hashes = send_rows(comm, routes, merged, table);
    if (with_map == WithMap::yes) back = reversed(comm, routes);
    sent_position_of_row = std::move(merged.position_of_row);
    merged = {};
    merged = merge_rows(table, std::move(hashes), bits, with_map);
  }
  table.weights = {};
  table.source_rows = {};
  table = take_rows(std::move(table), merged.rows);
  table.weights = std::move(merged.weights);
  table.source_rows = std::move(merged.source_rows);
  Shard distinct = in_rank_order(comm, std::move(table));

  std::vector<std::int64_t> positions(merged.position_of_row.begin(), merged.position_of_row.end());
  for (std::int64_t& position : positions) position += distinct.runs.front().first;
  if (comm.size() > 1 && with_map == WithMap::yes) {
    positions = pick(exchange_values<std::int64_t>(comm, back, positions), sent_position_of_row);
  }
  return {std::move(distinct), std::move(positions)};
}

/// For each entry of the test column's dictionary, its code in the training column, if it has one.
std::vector<Code> training_codes(const Column& training, const Column& test) {
  std::vector<Code> codes(test.dictionary_size());
  std::iota(codes.begin(), codes.end(), missing_code);
  if (!test.is_numeric()) return codes;
  const Code unseen = training.numbers.size();
  Code at = 1;
  for (Code code = 1; code < codes.size(); ++code) {
    while (at < unseen && training.numbers[at] < test.numbers[code]) ++at;
    codes[code] = at < unseen && training.numbers[at] == test.numbers[code] ? at : unseen;
  }
  return codes;
}

bool same_features(const Table& training, Row training_row, const Table& test, Row test_row) {
  return std::ranges::equal(training.features, test.features, [&](auto& ours, auto& theirs) {
    const Code a = ours.codes[training_row];
    const Code b = theirs.codes[test_row];
    if (!ours.is_numeric() || a == missing_code || b == missing_code) return a == b;
    return ours.numbers[a] == theirs.numbers[b];
  });
}

/// The place of the feature with the most numbers, if it has at least half as many as rows.
std::optional<std::size_t> varied_feature(const Table& table) {
  const auto size = [](const Column& column) { return column.numbers.size(); };
  const auto most = std::ranges::max_element(table.features, {}, size);
  if (most == table.features.end() || 2 * size(*most) <= table.rows()) return std::nullopt;
  return most - table.features.begin();
}

/// Makes the table whole first, which spares sending its cells to their owners. One rank of each
/// host then merges all the rows.
Table merge_on_host(const Communicator& comm, Shard shard) {
  shard.table.metadata.clear();
  const auto hashes = assemble<std::uint64_t>(comm, shard.runs, hash_features(shard.table));
  Table whole = replicate(comm, std::move(shard));
  Merged merged;
  if (comm.is_host_leader()) {
    merged = merge_rows(whole, Hashes(hashes.begin(), hashes.end()), {}, WithMap::no);
  }
  whole.weights = {};
  whole.source_rows = {};
  const Array<Row> rows = share_on_host<Row>(comm, std::move(merged.rows));
  whole = take_rows_on_host(comm, std::move(whole), rows.span());
  whole.weights = share_on_host<Weight>(comm, std::move(merged.weights));
  whole.source_rows = share_on_host<std::int64_t>(comm, std::move(merged.source_rows));
  return whole;
}

/// The training rows that may equal a test row, judged by one feature that hardly repeats.
Table possible_matches(const Table& training, const Table& test) {
  const std::optional<std::size_t> feature = varied_feature(training);
  if (!feature) return training;
  const Column& column = training.features[*feature];
  std::vector<bool> is_tested(column.numbers.size() + 1);
  for (const Code code : training_codes(column, test.features[*feature])) is_tested[code] = true;
  std::vector<Row> rows;
  column.codes.visit([&](auto codes) {
    for (Row row = 0; row < codes.size(); ++row) {
      if (is_tested[codes[row]]) rows.push_back(row);
    }
  });
  return 4 * rows.size() < training.rows() ? take_rows(training, rows) : training;
}

}  // namespace

std::vector<std::uint64_t> hash_features(const Table& table, HashBits bits) {
  Hashes hashes = hash_rows(table.features, table.rows());
  for (std::uint64_t& hash : hashes) hash &= bits.mask;
  return hashes;
}

RowGroups group_by_features(const Table& table, HashBits bits) {
  return group_rows(feature_codes(table), hash_features(table, bits));
}

Shard distinct_rows(const Communicator& comm, Shard shard, HashBits bits) {
  shard.table.metadata.clear();
  return distinct_rows_with_metadata(comm, std::move(shard), bits);
}

Shard distinct_rows_with_metadata(const Communicator& comm, Shard shard, HashBits bits) {
  return merge_over_ranks(comm, std::move(shard.table), bits, WithMap::no).distinct;
}

MappedDistinctRows distinct_rows_with_map(const Communicator& comm, Shard shard, HashBits bits) {
  shard.table.metadata.clear();
  return merge_over_ranks(comm, std::move(shard.table), bits, WithMap::yes);
}

Table whole_distinct_rows(const Communicator& comm, Shard shard) {
  // With few ranks and few duplicates, the exchange costs more than sharing the merge saves.
  constexpr int few_ranks = 4;
  if (comm.size() > 1 && comm.size() <= few_ranks && comm.sum(!varied_feature(shard.table)) == 0) {
    return merge_on_host(comm, std::move(shard));
  }
  return replicate(comm, distinct_rows(comm, std::move(shard)));
}

std::vector<Row> first_duplicates(const Table& training, const Table& test, HashBits bits) {
  if (&training == &test) return first_equal_rows(feature_codes(test), hash_features(test, bits));
  LEANSET_ASSERT(training.features.size() == test.features.size());
  const Hashes training_hashes = hash_features(training, bits);
  std::vector<Row> match = HashIndex(training_hashes).find(hash_features(test, bits));
  std::vector<Row> matched;
  std::vector<std::uint8_t> novel(test.rows(), 1);
  for (Row row = 0; row < test.rows(); ++row) {
    if (match[row] == HashIndex::none) continue;
    matched.push_back(row);
    novel[row] = 0;
  }

  for (std::size_t feature = 0; feature < test.features.size() && !matched.empty(); ++feature) {
    const auto translated = training_codes(training.features[feature], test.features[feature]);
    training.features[feature].codes.visit([&](auto ours) {
      test.features[feature].codes.visit([&](auto theirs) {
        for (const Row row : matched) novel[row] |= translated[theirs[row]] != ours[match[row]];
      });
    });
  }

  // A row that failed the check may still equal a later training row with the same hash.
  for (const Row row : matched) {
    for (Row other = match[row] + 1; novel[row] && other < training.rows(); ++other) {
      novel[row] = training_hashes[other] != training_hashes[match[row]] ||
                   !same_features(training, other, test, row);
      if (!novel[row]) match[row] = other;
    }
  }
  for (Row row = 0; row < test.rows(); ++row) {
    if (novel[row]) match[row] = training.rows();
  }
  return match;
}

std::vector<std::uint8_t> novel_rows(const Table& training, const Table& test, HashBits bits) {
  std::vector<std::uint8_t> novel(test.rows());
  const Table possible = possible_matches(training, test);
  std::ranges::transform(first_duplicates(possible, test, bits), novel.begin(),
                         [&](Row duplicate) { return duplicate == possible.rows(); });
  return novel;
}

}  // namespace leanset
