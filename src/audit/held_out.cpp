#include "audit/held_out.hpp"

#include <memory>
#include <vector>

#include "base/random.hpp"
#include "classify/scores.hpp"
#include "parallel/map.hpp"

namespace leanset {

void score_held_out_rows(const Communicator& comm, const Table& table, const Folds& folds,
                         int count, const Learner& learner, std::uint64_t seed,
                         const HeldOutUse& use) {
  const std::shared_ptr<const PreparedTable> prepared = learner.prepare(comm, table);
  const auto run_fold = [&](const Communicator& team, int fold) {
    Sample training;
    for (Row row = 0; row < table.rows(); ++row) {
      if (!folds.trains_on(fold, row)) continue;
      training.rows.push_back(row);
      training.weights.push_back(table.weight(row));
    }
    const auto model = learner.train(team, prepared, training, Random(seed, fold).bits());
    const auto predictor = model->bind(team, *prepared);
    const std::vector<Row> tested = folds.test_rows(fold);
    const Run part = team.part_of(tested.size());
    constexpr std::size_t block_rows = 1 << 13;
    for_each_block(std::span(tested).subspan(part.first, part.count), block_rows,
                   [&](std::size_t, std::span<const Row> rows) {
                     const Grid<double> scores = predictor->scores(rows);
                     for (std::size_t at = 0; at < rows.size(); ++at) {
                       use(fold, rows[at], scores.slice(at));
                     }
                   });
  };
  if (learner.abilities().shares_work) {
    for (int fold = 0; fold < count; ++fold) run_fold(comm, fold);
  } else {
    parallel_for(comm, count, [&](std::size_t fold) { run_fold({}, static_cast<int>(fold)); });
  }
}

}  // namespace leanset
