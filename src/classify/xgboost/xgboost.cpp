// Gradient-boosted trees (Chen and Guestrin, "XGBoost: a scalable tree boosting system", 2016),
// trained by XGBoost's own library as its Python package's XGBClassifier would with the hist
// method.
//
// A model is trained on one thread. XGBoost's threads each add up a part of the gradients, so their
// number could change the rounding, and with it a split. The trees are then read out of the library
// (trees.hpp), so that every rank can score rows with them.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/assert.hpp"
#include "base/option_name.hpp"
#include "classify/binding.hpp"
#include "classify/cells.hpp"
#include "classify/one_rank_learner.hpp"
#include "classify/sample_classes.hpp"
#include "classify/scores.hpp"
#include "classify/xgboost/booster.hpp"
#include "classify/xgboost/encoding.hpp"
#include "classify/xgboost/trees.hpp"
#include "leanset/error.hpp"
#include "parallel/map.hpp"
#include "parallel/state.hpp"

namespace leanset::xgb {
namespace {

struct Parameters {
  Encoding encoding;
  std::size_t classes;
  /// The classes that the sample has. Each has a margin, but the first of one or two has none.
  std::vector<ClassId> labels;
  Trees trees;
};

/// XGBoost needs a column, so where no feature varies it gets one of zeros.
std::size_t columns_of(const Encoding& encoding) {
  return std::max<std::size_t>(encoding.inputs(), 1);
}

class BoostedPredictor : public Predictor {
 public:
  BoostedPredictor(const Communicator&, const Parameters& model, const PreparedTable& table)
      : model_(model), table_(table.table()) {}

  Grid<double> scores(std::span<const Row> rows) const override {
    Grid<double> scores({rows.size(), model_.classes});
    for_each_row(rows, [&](std::size_t i, std::span<double> margins) {
      softmax(margins, first_highest(margins));
      for (std::size_t c = 0; c < margins.size(); ++c) scores(i, model_.labels[c]) = margins[c];
    });
    return scores;
  }

  std::vector<ClassId> predict(std::span<const Row> rows) const override {
    std::vector<ClassId> predicted(rows.size());
    for_each_row(rows, [&](std::size_t i, std::span<double> margins) {
      predicted[i] = model_.labels[first_highest(margins)];
    });
    return predicted;
  }

 private:
  static constexpr std::size_t block_rows = 16 * group_rows;
  /// The padding keeps the inputs from competing for the same places in the cache.
  static constexpr std::size_t stride = block_rows + group_rows;

  /// Calls `use(i, margins)` for each row, with a margin for each of the sample's classes.
  void for_each_row(std::span<const Row> rows, auto use) const {
    const std::vector<double>& intercepts = model_.trees.intercepts;
    std::vector<float> cells(columns_of(model_.encoding) * stride);
    std::vector<float> sums;
    std::vector<double> margins(model_.labels.size());
    const std::size_t first_margin = margins.size() - intercepts.size();
    for_each_block(rows, block_rows, [&](std::size_t first, std::span<const Row> block) {
      for (std::size_t input = 0; input < model_.encoding.inputs(); ++input) {
        model_.encoding.encode(table_, block, input, &cells[input * stride]);
      }
      for_each_block(block, group_rows, [&](std::size_t place, std::span<const Row> group) {
        sums.assign(intercepts.size() * group_rows, 0);
        add_leaves(model_.trees, &cells[place], stride, sums.data());
        for (std::size_t i = 0; i < group.size(); ++i) {
          margins.front() = 0;
          for (std::size_t m = 0; m < intercepts.size(); ++m) {
            margins[first_margin + m] = intercepts[m] + sums[m * group_rows + i];
          }
          use(first + place + i, margins);
        }
      });
    });
  }

  const Parameters& model_;
  const Table& table_;
};

TrainingSet training_set(const Table& table, const Sample& sample, const Parameters& model) {
  const Encoding& encoding = model.encoding;
  const std::size_t rows = sample.rows.size();
  const std::size_t columns = columns_of(encoding);
  TrainingSet set{.cells = Grid<float>({rows, columns}),
                  .is_categorical = std::vector<bool>(columns),
                  .classes = model.labels.size(),
                  .weights = {sample.weights.begin(), sample.weights.end()}};
  fill_by_columns(set.cells.values.data(), rows, columns, {0, encoding.inputs()},
                  [&](std::size_t input, float* cells) {
                    encoding.encode(table, sample.rows, input, cells);
                    set.is_categorical[input] = encoding.is_categorical(input);
                  });
  set.labels.reserve(rows);
  for (const Row row : sample.rows) {
    const auto place = std::ranges::lower_bound(model.labels, table.labels[row]);
    set.labels.push_back(static_cast<float>(place - model.labels.begin()));
  }
  return set;
}

/// XGBoost's `base_score` is a constant in version 1, and is estimated from version 2. From 3.1 it
/// has a value for each class. In all of them, an intercept is a row's margin less its leaves.
std::vector<double> find_intercepts(Booster& booster, const Trees& trees, std::size_t columns) {
  const std::vector<float> zeros(std::max(columns, group_rows));
  const std::vector<float> margins = booster.margins(std::span(zeros).first(columns));
  std::vector<float> sums(margins.size() * group_rows);
  add_leaves(trees, zeros.data(), 0, sums.data());
  std::vector<double> intercepts(margins.begin(), margins.end());
  for (std::size_t m = 0; m < intercepts.size(); ++m) intercepts[m] -= sums[m * group_rows];
  return intercepts;
}

/// No margin can be further from 0 than this.
double margin_bound(const Trees& trees) {
  double bound = 0;
  for (const Node& node : trees.nodes) {
    if (node.kind == Node::Kind::leaf) bound += std::abs(node.value);
  }
  return bound;
}

class Xgboost : public OneRankLearner {
 public:
  explicit Xgboost(const XgboostOptions& options) : options_(options) {}

  Abilities abilities() const override { return {.shares_work = true}; }
  LearnerIdentity identity() const override {
    return {.name = "xgboost",
            .options = {{"trees", fmt::to_string(options_.trees)},
                        {"max-depth", fmt::to_string(options_.max_depth)},
                        {"learning-rate", fmt::to_string(options_.learning_rate)},
                        {"subsample", fmt::to_string(options_.subsample)},
                        {"colsample-bytree", fmt::to_string(options_.colsample)},
                        {"min-child-weight", fmt::to_string(options_.min_child_weight)},
                        {"reg-lambda", fmt::to_string(options_.lambda)},
                        {"xgboost-version", library_version()}}};
  }

  std::unique_ptr<Model> train(const Communicator& comm,
                               const std::shared_ptr<const PreparedTable>& training,
                               const Sample& sample, std::uint64_t seed) const override {
    return std::move(train_one_per_rank(comm, {{training->table(), sample, seed}}).front());
  }

  std::vector<std::unique_ptr<Model>> train_each(
      const Communicator& comm, std::span<const TrainingTask> tasks) const override {
    std::vector<Task> own;
    own.reserve(tasks.size());
    for (const auto& [rows, seed] : tasks) own.push_back({rows, all_rows(rows), seed});
    return train_one_per_rank(comm, own);
  }

 private:
  struct Task {
    const Table& table;
    Sample sample;
    std::uint64_t seed;
  };

  std::vector<std::unique_ptr<Model>> train_one_per_rank(const Communicator& comm,
                                                         const std::vector<Task>& tasks) const {
    std::vector<Parameters> parameters;
    parameters.reserve(tasks.size());
    for (const auto& [table, sample, seed] : tasks) {
      LEANSET_ASSERT(!sample.rows.empty());
      parameters.push_back(
          {Encoding(table, sample), table.classes.size(), classes_in(table, sample)});
    }
    std::vector<Trees> trees = parallel_map(comm, tasks.size(), [&](std::size_t at) {
      if (parameters[at].labels.size() == 1) return Trees();
      return boost(comm, tasks[at].table, tasks[at].sample, parameters[at], tasks[at].seed);
    });
    std::vector<std::unique_ptr<Model>> models;
    for (std::size_t at = 0; at < tasks.size(); ++at) {
      parameters[at].trees = std::move(trees[at]);
      models.push_back(model_with<BoostedPredictor>(tasks[at].table, std::move(parameters[at])));
    }
    return models;
  }

  Trees boost(const Communicator& comm, const Table& table, const Sample& sample,
              const Parameters& model, std::uint64_t seed) const {
    Booster booster(training_set(table, sample, model), options_, seed);
    for (int round = 0; round < options_.trees; ++round) {
      comm.state().poll_for_errors();
      booster.boost();
    }
    Trees trees = read_trees(booster.json());
    if (!(margin_bound(trees) < std::numeric_limits<float>::max())) {
      throw Error(fmt::format("XGBoost's leaves overflowed; raise {} or {}",
                              option_name("reg-lambda"), option_name("min-child-weight")));
    }
    trees.intercepts = find_intercepts(booster, trees, columns_of(model.encoding));
    return trees;
  }

  XgboostOptions options_;
};

/// XGBoost reads its settings as floats.
constexpr double least_setting = 1e-9;
constexpr double greatest_setting = 1e30;

void require_between(std::string_view option, double value, double least, double most) {
  require_at_least(option, value, least);
  if (value > most) {
    throw UsageError(fmt::format("{}: '{}' must be at most {}", option, value, most));
  }
}

}  // namespace
}  // namespace leanset::xgb

namespace leanset {

LearnerPtr make_xgboost(const XgboostOptions& options) {
  using xgb::greatest_setting, xgb::least_setting, xgb::require_between;
  require_at_least(option_name("trees"), options.trees, 1);
  require_at_least(option_name("max-depth"), options.max_depth, 1);
  require_between(option_name("learning-rate"), options.learning_rate, least_setting, 1);
  require_between(option_name("subsample"), options.subsample, least_setting, 1);
  require_between(option_name("colsample-bytree"), options.colsample, least_setting, 1);
  require_between(option_name("min-child-weight"), options.min_child_weight, 0, greatest_setting);
  require_between(option_name("reg-lambda"), options.lambda, 0, greatest_setting);
  return std::make_shared<xgb::Xgboost>(options);
}

}  // namespace leanset
