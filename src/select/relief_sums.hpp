#pragma once

#include <cstddef>
#include <vector>

#include "leanset/array.hpp"
#include "neighbours/space.hpp"
#include "parallel/communicator.hpp"
#include "select/queries.hpp"

namespace leanset {

/// ReliefF's sums. Each term is rounded to a multiple of 2^-50 and the terms total at most 2, so
/// adding them is exact: no order, rank count or division of the rows can change a bit.
class ReliefSums {
 public:
  ReliefSums(const Space& space, std::vector<Weight> class_weights);

  /// How many copies to look for. In its own class a query finds itself too, which adds nothing.
  static Weight places(const Query& query, ClassId label) {
    return relief_neighbours + (query.label == label);
  }

  /// What a query's differences count for each of its places in this class.
  double factor(const Query& query, ClassId label) const;
  /// Adds a query's differences to one neighbour, so many times.
  void add(const Query& query, const double* query_point, const double* point, double times);

  /// All ranks' sums: [group, feature].
  Grid<double> by_group(const Communicator& comm, std::size_t features) const;

 private:
  const Space& space_;
  std::vector<Weight> class_weights_;
  Weight total_weight_;
  Grid<double> sums_;  ///< [group, axis]
};

}  // namespace leanset
