// A row's hash is the sum of one hash for each cell, salted by its column. A sum can be taken a
// column at a time, and each dictionary entry is hashed only once, so a cell costs one look-up and
// one addition. It is a form of tabulation hashing (Zobrist, 1970).

#include "table/row_hash.hpp"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/random.hpp"
#include "base/truth_words.hpp"

namespace leanset {
namespace {

/// The sums of this many rows stay in the first-level cache while every column is added.
constexpr std::size_t block_rows = 2048;
/// The columns that are added together have about this many dictionary entries, to stay in cache.
constexpr std::size_t entries_at_once = 1 << 16;

std::uint64_t hash_number(double value, std::uint64_t salt) {
  return scramble(std::bit_cast<std::uint64_t>(value) + salt);
}

std::uint64_t hash_word(std::string_view word, std::uint64_t salt) {
  word = with_one_truth_spelling(word);
  return XXH3_64bits_withSeed(word.data(), word.size(), salt);
}

class ColumnHasher {
 public:
  ColumnHasher(const Column& column, std::size_t number)
      : column_(column), salt_(Random(number).bits()) {
    // A few rows of a large table are hashed cell by cell.
    if (column.is_numeric() && column.numbers.size() > 2 * column.codes.size()) return;
    by_code_.resize(column.dictionary_size(), salt_);
    for (std::size_t code = 1; code < by_code_.size(); ++code) {
      by_code_[code] = column.is_numeric() ? hash_number(column.numbers[code], salt_)
                                           : hash_word(column.words[code], salt_);
    }
  }

  void add(std::size_t first_row, std::span<std::uint64_t> sums) const {
    column_.codes.visit([&](auto all_codes) {
      const auto* __restrict codes = all_codes.data() + first_row;
      std::uint64_t* __restrict out = sums.data();
      if (by_code_.empty()) {
        constexpr std::size_t rows_ahead = 32;
        const double* const numbers = column_.numbers.data();
        const std::uint64_t salt = salt_;
        for (std::size_t row = 0; row < sums.size(); ++row) {
          if (row + rows_ahead < sums.size()) __builtin_prefetch(&numbers[codes[row + rows_ahead]]);
          const Code code = codes[row];
          out[row] += code == missing_code ? salt : hash_number(numbers[code], salt);
        }
        return;
      }
      const std::uint64_t* by_code = by_code_.data();
      for (std::size_t row = 0; row < sums.size(); ++row) out[row] += by_code[codes[row]];
    });
  }

 private:
  const Column& column_;
  std::uint64_t salt_;  ///< also the hash of a missing cell, as NaNs differ in their bits
  Hashes by_code_;
};

}  // namespace

Hashes hash_rows(std::span<const Column> columns, std::size_t rows) {
  Hashes hashes(rows);
  for (std::size_t next = 0; next < columns.size();) {
    std::vector<ColumnHasher> hashers;
    for (std::size_t entries = 0; next < columns.size() && entries < entries_at_once; ++next) {
      hashers.emplace_back(columns[next], next);
      entries += columns[next].dictionary_size();
    }
    for (std::size_t row = 0; row < rows; row += block_rows) {
      const auto block = std::span(hashes).subspan(row, std::min(block_rows, rows - row));
      for (const ColumnHasher& hasher : hashers) hasher.add(row, block);
    }
  }
  return hashes;
}

std::vector<Row> order_by_hash(std::span<const std::uint64_t> hashes) {
  if (hashes.empty()) return {};
  // Hashes are even over their range, so a counting sort leaves a few in each bucket.
  const auto range = std::ranges::minmax(hashes);
  const int bucket_bits = std::bit_width(hashes.size() / 4 + 1);
  const int shift = std::max<int>(std::bit_width(range.max - range.min), bucket_bits) - bucket_bits;
  const auto bucket_of = [&](std::uint64_t hash) { return (hash - range.min) >> shift; };

  std::vector<Row> next(bucket_of(range.max) + 1);
  for (const std::uint64_t hash : hashes) ++next[bucket_of(hash)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), Row{0});
  std::vector<Row> order(hashes.size());
  for (Row row = 0; row < hashes.size(); ++row) order[next[bucket_of(hashes[row])]++] = row;

  const auto before = [&](Row a, Row b) {
    return hashes[a] != hashes[b] ? hashes[a] < hashes[b] : a < b;
  };
  auto first = order.begin();
  for (const Row end : next) {
    const auto last = order.begin() + end;
    if (!std::is_sorted(first, last, before)) std::sort(first, last, before);
    first = last;
  }
  return order;
}

HashIndex::HashIndex(std::span<const std::uint64_t> hashes)
    : hashes_(hashes), slots_(std::bit_ceil(hashes.size() * 3 / 2 + 1), none) {
  for (Row row = 0; row < hashes.size(); ++row) {
    prefetch(hashes, row);
    Row& first = slots_[slot_of(hashes[row])];
    if (first == none) first = row;
  }
}

std::vector<Row> HashIndex::find(std::span<const std::uint64_t> wanted) const {
  std::vector<Row> found(wanted.size());
  for (std::size_t row = 0; row < wanted.size(); ++row) {
    prefetch(wanted, row);
    found[row] = slots_[slot_of(wanted[row])];
  }
  return found;
}

// Slots go by the low bits, since a rank's rows share their high ones.
std::size_t HashIndex::slot_of(std::uint64_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = hash & mask;
  while (slots_[slot] != none && hashes_[slots_[slot]] != hash) slot = (slot + 1) & mask;
  return slot;
}

void HashIndex::prefetch(std::span<const std::uint64_t> hashes, std::size_t row) const {
  constexpr std::size_t rows_ahead = 16;
  if (row + rows_ahead >= hashes.size()) return;
  __builtin_prefetch(&slots_[hashes[row + rows_ahead] & (slots_.size() - 1)]);
}

}  // namespace leanset
