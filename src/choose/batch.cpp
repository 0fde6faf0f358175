#include "choose/batch.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/joined.hpp"
#include "base/random.hpp"
#include "choose/round.hpp"
#include "table/distinct.hpp"

namespace leanset {
namespace {

/// A new kind of attack is a few far rows among many near ones, so distance counts steeply.
constexpr Mix picking_mix{.distance_power = 4, .rarity_power = 1};
/// A class with fewer labels than this is rare.
constexpr Weight few_labels = 20;
/// The weight of a row that is drawn only when there is no other.
constexpr float last_resort = 1e-30F;

/// Picks take the hard rows out of a pool, so a random sample of what is left would flatter a
/// model. A sixteenth of the rows, the same in every batch, is therefore kept for the random share.
bool is_reserved(std::uint64_t identity) {
  return scramble(identity) % 16 == 0;
}

Choice with_reason(Choice choice, std::span<const Weight> labels) {
  if (choice.reason != PickReason::unsure)
    return {choice.source_row, choice.reason, choice.guess, no_class};
  const ClassId rarer = labels[choice.guess] < labels[choice.other] ? choice.guess : choice.other;
  const bool is_rare = labels[rarer] < few_labels && 10 * labels[rarer] < std::ranges::max(labels);
  return is_rare ? Choice{choice.source_row, PickReason::like_rare, choice.guess, rarer} : choice;
}

}  // namespace

std::vector<Choice> choose_batch(const Communicator& comm, const Labelled& labelled, Table pool,
                                 const BatchOptions& options) {
  pool.classes = labelled.rows.classes;
  std::vector<std::uint64_t> identities = hash_features(pool);
  // Each batch has its own random numbers, or a row that was unlucky once would always be.
  const std::uint64_t seed =
      Random(options.seed, labelled.rows.rows(), labelled.set_aside.rows()).bits();
  CandidateRows candidates(comm, pool, std::move(identities), seed,
                           std::numeric_limits<std::size_t>::max());
  candidates.exclude(hash_features(labelled.rows));
  candidates.exclude(hash_features(labelled.set_aside));
  // In a random order, the first few points already bound most distances well.
  std::vector<Row> order = all_rows(labelled.rows).rows;
  Random(seed).shuffle(order);
  candidates.add_points(labelled.rows, order);

  std::vector<Opinion> opinions;
  if (labelled.rows.rows() > 0) {
    const auto model = train_on_all_ranks(comm, *options.learner, labelled.rows, seed);
    opinions = opinions_of(*model, *options.learner->prepare(Communicator(), pool));
  }

  const std::size_t random_count = std::min(options.random_count, options.count);
  const auto in_reserve = [&](Row row) {
    return random_count > 0 && is_reserved(candidates.identity(row));
  };
  const std::vector<DrawnRow> random =
      candidates.draw(random_count, [&](Row row) { return in_reserve(row) ? 1 : last_resort; }, 0);
  const Round round =
      draw_round(comm, candidates, opinions, options.count - random.size(), picking_mix,
                 [&](Row row) { return in_reserve(row) ? last_resort : 1; });

  const std::vector<Weight> labels = class_weights(labelled.rows);
  std::vector<Choice> own;
  for (const auto& [rows, reason] : {std::pair(&random, PickReason::random),
                                     {&round.unsure, PickReason::unsure},
                                     {&round.distant, PickReason::unlike}}) {
    for (const DrawnRow& drawn : *rows) {
      if (drawn.rank != comm.rank()) continue;
      const Opinion opinion = opinions.empty() ? Opinion() : opinions[drawn.row];
      own.push_back(
          with_reason({drawn.source_row, reason, opinion.guess, opinion.runner_up}, labels));
    }
  }
  std::vector<Choice> choices = joined(comm.all_gather(own));
  std::ranges::sort(choices, {}, &Choice::source_row);
  return choices;
}

}  // namespace leanset
