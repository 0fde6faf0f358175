#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "neighbours/nearest.hpp"
#include "neighbours/tree.hpp"

namespace leanset {

/// Search beside categorical features that have many values, such as addresses and ports.
///
/// The rows of a port scan differ in nothing but a rare value, so thousands of them tie, and
/// listing them for every query would take quadratic time. The tree therefore holds one point for
/// each such *group* of rows of a class, which differs from every query on that axis. The few rows
/// that do match a query's value are found in an inverted index, from value to rows (Zobel and
/// Moffat, "Inverted files for text search engines", ACM Computing Surveys 38(2), 2006). They are
/// measured singly, and their weight is taken from their groups'.
class InvertedIndex {
 public:
  /// Also builds the tree of the groups.
  InvertedIndex(const Communicator& comm, const Table& table, const Sample& sample, Tree& tree);

  /// Group by group, in the order of their places.
  std::span<const Row> rows() const { return rows_.span(); }
  /// Turns the point of a row's group into the row's own.
  void restore_codes(Row row, std::span<double> point) const;

  /// See `NeighbourIndex::search`.
  void search(const Tree& tree, std::span<const double> queries, std::span<Nearest> nearest,
              std::size_t listed) const;

 private:
  /// The rows that have a rare code on one axis.
  struct Postings {
    std::size_t axis;
    Codes codes;
    /// The codes that are not rare, rising.
    std::vector<Code> common;
    /// The one code that replaces all the rare ones in the tree.
    Code rare_code;
    /// Rising, with the code in the upper half and the position in `rows_` in the lower.
    Array<std::uint64_t> entries;

    /// Finds the rare codes among these rows. Returns the codes with `rare_code` for those.
    Codes merge_rare_codes(std::size_t dictionary_size, std::span<const Row> rows);
    std::span<const std::uint64_t> rows_with(Code code) const;
  };

  /// Offers the rows that match a rare code of the query, and returns their positions in `rows_`.
  /// Those codes of the query are replaced by one that no row has.
  std::vector<Row> offer_matches(const Tree& tree, std::span<double> query, Nearest& nearest) const;
  /// Offers the rows of a group that the tree has found, but for those that match the query.
  void offer_others(Neighbour group, std::span<const Row> matches, std::size_t listed,
                    Nearest& nearest) const;

  Array<Row> rows_;
  Array<Weight> weights_;
  /// Where each place's rows start, and then where the last one's end.
  Array<Row> starts_;
  std::vector<Postings> postings_;
};

}  // namespace leanset
