#include "leaks/give_aways.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>

namespace leanset::leaks {
namespace {

/// Each class's first rule, then each one's second, and so on. Returns how many classes there are.
std::size_t interleave_by_class(std::vector<Rule>& rules) {
  std::map<ClassId, int> found;
  std::multimap<int, Rule> by_turn;
  for (const Rule& rule : rules) by_turn.emplace(found[rule.label]++, rule);
  rules.clear();
  for (const auto& [turn, rule] : by_turn) rules.push_back(rule);
  return found.size();
}

/// To tell the normal class from the rest is to tell all attacks, which may be one class.
bool repeats_another(const Table& table, const Rule& rule) {
  if (rule.label == all_attacks) return table.classes.size() == 2;
  return rule.label == 0 && table.normal_classes() == 1;
}

/// Dozens of features mark the classes of some data sets, and counting one costs half as much as
/// reading it. So beyond each class's first, only a few are tried, unless the table is small. It
/// takes them out of `untried`.
Trials choose_trials(std::vector<Rule>& untried, std::size_t most_features) {
  const std::size_t classes = interleave_by_class(untried);
  Trials trials;
  std::vector<Rule> rest;
  for (std::size_t at = 0; at < untried.size(); ++at) {
    const Rule& rule = untried[at];
    if (at < classes || trials.size() < most_features || trials.contains(rule.feature)) {
      trials[rule.feature].push_back(rule.label);
    } else {
      rest.push_back(rule);
    }
  }
  untried = std::move(rest);
  return trials;
}

std::vector<Rule> try_on_all_rows(const Communicator& comm, const Table& shard,
                                  std::vector<Rule> untried) {
  // A list fits a sample more easily than a range does.
  std::ranges::sort(untried, {}, [](const Rule& rule) {
    const double penalty = rule.listed > 1 ? 0.01 * static_cast<double>(rule.listed) : 0;
    return std::tuple(penalty - rule.lesser_f1, rule.label, rule.feature);
  });
  constexpr std::int64_t cells_that_cost_little = 50'000;
  const std::size_t most_features =
      std::max<std::size_t>(shard.features.size() / 16,
                            cells_that_cost_little / (comm.sum(std::ssize(shard.labels)) + 1));
  std::vector<Rule> confirmed;
  while (!untried.empty()) {
    const Trials trials = choose_trials(untried, most_features);
    std::ranges::copy_if(find_rules(comm, shard, trials, Against::all_others, give_away_f1),
                         std::back_inserter(confirmed), gives_away);
    // A feature that marks a class without error does so in the sample. So it is tried in the end,
    // unless another feature has been found for that class.
    std::erase_if(untried, [&](const Rule& rule) {
      return rule.lesser_f1 < 1 || std::ranges::count(confirmed, rule.label, &Rule::label) > 0;
    });
  }
  sort_best_first(confirmed);
  return confirmed;
}

}  // namespace

std::vector<GiveAway> confirm_give_aways(const Communicator& comm, const Table& shard,
                                         std::vector<Rule> sample_rules) {
  std::erase_if(sample_rules, [&](const Rule& rule) {
    return !has_enough_rows(rule) || repeats_another(shard, rule);
  });
  std::vector<Rule> rules = try_on_all_rows(comm, shard, std::move(sample_rules));
  interleave_by_class(rules);

  std::vector<GiveAway> give_aways;
  give_aways.reserve(rules.size());
  for (const Rule& rule : rules) {
    const Column& column = shard.features[rule.feature];
    give_aways.push_back({column.name, rule.label == all_attacks ? "" : shard.classes[rule.label],
                          describe(rule, column), rule.f1});
  }
  return give_aways;
}

}  // namespace leanset::leaks
