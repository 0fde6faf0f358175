#include "python/cells/distinct_cells.hpp"

#include <algorithm>
#include <span>

namespace leanset::python {
namespace {

/// The codes that occur, in the order of their first rows. Appends each row's place among them,
/// counted from `first_place`.
std::vector<Code> distinct_codes(auto codes, std::size_t dictionary_size, std::int64_t first_place,
                                 std::vector<std::int64_t>& places) {
  std::vector<Code> distinct;
  std::vector<std::int64_t> place_of(dictionary_size, -1);
  for (const Code code : codes) {
    if (place_of[code] >= 0) continue;
    place_of[code] = first_place + std::ssize(distinct);
    distinct.push_back(code);
  }
  places.resize(places.size() + codes.size());
  std::ranges::transform(codes, std::span(places).last(codes.size()).begin(),
                         [&](Code code) { return place_of[code]; });
  return distinct;
}

}  // namespace

Table DistinctCells::add(const Table& piece) {
  places_.resize(piece.features.size() + 1);
  if (piece.rows() == 0) return piece;
  std::vector<std::vector<Code>> distinct;
  distinct.reserve(places_.size());
  for (const Column& column : piece.features) {
    distinct.push_back(column.codes.visit([&](auto codes) {
      return distinct_codes(codes, column.dictionary_size(), written_, places_[distinct.size()]);
    }));
  }
  distinct.push_back(distinct_codes(piece.labels.span(), std::ranges::max(piece.labels) + 1,
                                    written_, places_.back()));

  // A column that has fewer distinct cells than another repeats its last.
  const std::size_t rows = std::ranges::max(distinct, {}, &std::vector<Code>::size).size();
  for (std::vector<Code>& codes : distinct) codes.resize(rows, codes.back());
  Table written{.features = piece.features,
                .classes = piece.classes,
                .labels = std::vector<ClassId>(distinct.back().begin(), distinct.back().end())};
  for (std::size_t at = 0; at < written.features.size(); ++at) {
    Column& column = written.features[at];
    column.codes = narrowest(std::move(distinct[at]), column.dictionary_size());
  }
  written_ += static_cast<std::int64_t>(rows);
  return written;
}

}  // namespace leanset::python
