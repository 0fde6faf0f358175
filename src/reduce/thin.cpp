#include "reduce/thin.hpp"

#include "reduce/condense.hpp"
#include "reduce/priority_sample.hpp"

namespace leanset {

Sample Thinner::thin(const Thinning& thinning) {
  Sample drawn = thinning.sample ? priority_sample(distinct_, *thinning.sample,
                                                   thinning.min_per_class, thinning.seed)
                                 : all_rows(distinct_);
  if (!thinning.condense) return drawn;
  if (!condenser_ || !condenser_->serves(thinning)) {
    condenser_ = std::make_shared<Condenser>(
        comm_, thinning.sample ? take_rows(distinct_, drawn) : distinct_, thinning);
  }
  Sample kept = condenser_->condense(thinning.tolerance);
  for (Row& row : kept.rows) row = drawn.rows[row];
  return kept;
}

}  // namespace leanset
