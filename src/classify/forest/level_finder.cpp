#include "classify/forest/level_finder.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>

namespace leanset::forest {

LevelFinder::LevelFinder(const Axis& axis, const Column& column)
    : column_(column), missing_level_(axis.levels[missing_code]) {
  const std::size_t last_code = column.dictionary_size() - 1;
  if (!column.is_numeric()) {
    listed_.assign(axis.levels.begin(), axis.levels.end());
    listed_.resize(last_code + 1, lowest_level);
    return;
  }
  // A list that cannot have every code is kept short, so that it is quick to make and stays cached.
  const std::size_t most_listed =
      std::max<std::size_t>(8 * axis.bounds.size(), last_code < 1 << 16 ? 1 << 16 : 1 << 11);
  shift_ = static_cast<int>(std::bit_width(last_code / most_listed));
  listed_.resize((last_code >> shift_) + 2);
  listed_[0] = shift_ == 0 ? missing_level_ : lowest_level;
  const double* const numbers = column.numbers.data();
  const double* const bounds = axis.bounds.data();
  std::size_t rank = 0;
  for (std::size_t at = 1; at < listed_.size(); ++at) {
    const double* const number = numbers + std::min(at << shift_, last_code);
    for (; bounds[rank] < *number; ++rank) {
      if (shift_ == 0) continue;
      const double* const first = numbers + ((at - 1) << shift_) + 1;
      last_codes_.push_back(std::upper_bound(first, number, bounds[rank]) - numbers - 1);
    }
    listed_[at] = level_at(rank);
  }
  last_codes_.push_back(last_code);
}

inline Level LevelFinder::search(Code code) const {
  std::size_t rank = rank_of(listed_[code >> shift_]);
  // One step is nearly always enough, and takes no branch.
  rank += code > last_codes_[rank] ? 1 : 0;
  while (code > last_codes_[rank]) ++rank;
  return code == missing_code ? missing_level_ : level_at(rank);
}

void LevelFinder::find(std::span<const Row> rows, Level* levels) const {
  column_.codes.visit([&, listed = listed_.data(), out = levels](auto codes) mutable {
    if (shift_ == 0) {
#pragma GCC unroll 4
      for (const Row row : rows) *out++ = listed[codes[row]];
    } else {
      for (const Row row : rows) *out++ = search(codes[row]);
    }
  });
}

}  // namespace leanset::forest
