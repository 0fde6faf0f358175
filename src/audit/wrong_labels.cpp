// Tells a wrong label from an ambiguous row, by Bayes' rule.
//
// A row is truly of class k with a chance p(k), which follows from its votes. A row of class k is
// given the label j at a rate T(k, j), wherever it lies. So its label j is wrong with the chance
//
//     1 - p(j) T(j, j) / sum over k of p(k) T(k, j).
//
// Overlap between classes and wrong labels both make a model err, but only wrong labels make it err
// where it is sure. So T is fitted, by expectation maximisation, to the rows with the surest votes,
// which are known as anchor points. The map from votes to p is then the one under which all the
// labels are likeliest. That map accounts for the overlap.

#include "audit/wrong_labels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "parallel/map.hpp"

namespace leanset {
namespace {

/// A class's vote is v = (model_weight * score + copies) / (model_weight + all copies), and its p
/// is in proportion to (v + smoothing * (1 - highest v)) ^ sharpness.
struct Calibration {
  float model_weight = 3;
  float sharpness = 1.7F;
  float smoothing = 0.03F;
};

/// The p of one row.
struct TrueClass {
  std::array<float, Votes::most_classes> listed{};
  /// That of each class which is not listed.
  float other = 0;
  /// How much the row counts towards T: 1 if the vote is unanimous, and 0.12 if it is 0.9.
  float anchoring = 0;
};

TrueClass calibrate(const Votes& votes, const Calibration& how, std::size_t classes) {
  TrueClass p;
  const std::span shares = std::span(p.listed).first(votes.listed);
  float left = 1;
  for (std::size_t at = 0; at < shares.size(); ++at) {
    shares[at] = (how.model_weight * votes.scores[at] + votes.copies[at]) /
                 (how.model_weight + votes.all_copies);
    left -= shares[at];
  }
  const float highest = std::min(std::ranges::max(shares), 1.0F);
  p.anchoring = std::pow(highest, 20.0F);

  const auto sharpen = [&](float share) {
    return std::pow(share + how.smoothing * (1 - highest), how.sharpness);
  };
  const auto others = static_cast<float>(classes - shares.size());
  if (others > 0) p.other = sharpen(std::max(left, 0.0F) / others);
  float sum = others * p.other;
  for (float& share : shares) sum += share = sharpen(share);
  for (float& share : shares) share /= sum;
  p.other /= sum;
  return p;
}

class NoiseModel {
 public:
  NoiseModel(const Table& table, std::span<const Votes> votes, const Calibration& how)
      : table_(table), votes_(votes), classes_(table.classes.size()) {
    true_classes_.reserve(votes.size());
    for (const Votes& one : votes) true_classes_.push_back(calibrate(one, how, classes_));
    constexpr double first_guess = 0.02;
    constexpr int rounds = 4;
    set_rates(Grid<double>({classes_, classes_}), first_guess);
    for (int round = 0; round < rounds; ++round) refit();
  }

  /// Features that tell nothing give few anchor points, or look like labels that are mostly wrong.
  /// If one class is much the largest, they make every other label look wrong. So the model must
  /// also be sure, and mostly right, about some rows of another class.
  bool is_credible() const {
    constexpr double fewest_anchors = 10;
    constexpr double fewest_other_anchors = 2;
    constexpr double most_noise = 0.3;
    std::vector<double> anchors(classes_);
    std::vector<double> agreeing(classes_);
    for (Row row = 0; row < votes_.size(); ++row) {
      const TrueClass& p = true_classes_[row];
      const std::size_t top = std::ranges::max_element(p.listed) - p.listed.begin();
      const double weight = static_cast<double>(table_.weight(row)) * p.anchoring;
      anchors[votes_[row].classes[top]] += weight;
      if (top == 0) agreeing[votes_[row].classes[top]] += weight;
    }
    const double all = std::accumulate(anchors.begin(), anchors.end(), 0.0);
    const std::size_t largest = std::ranges::max_element(anchors) - anchors.begin();
    const double others = all - anchors[largest];
    const double agreeing_others =
        std::accumulate(agreeing.begin(), agreeing.end(), -agreeing[largest]);
    return all >= fewest_anchors && noise_ < most_noise &&
           agreeing_others >= std::max(fewest_other_anchors, others / 2);
  }

  double log_likelihood() const {
    double sum = 0;
    for (Row row = 0; row < votes_.size(); ++row) {
      sum += static_cast<double>(table_.weight(row)) * std::log(chance_of_label(row));
    }
    return sum;
  }

  double chance_of_wrong_label(Row row) const {
    return std::max(1 - joint_chance(row, 0) / chance_of_label(row), 0.0);
  }

  /// The row's likeliest class but for its own, if its votes favour any over that.
  ClassId likelier_class(Row row) const {
    const auto& p = true_classes_[row].listed;
    std::size_t best = 0;
    for (std::size_t at = 1; at < votes_[row].listed; ++at) {
      if (p[at] <= p[0]) continue;
      if (best == 0 || joint_chance(row, at) > joint_chance(row, best)) best = at;
    }
    return best == 0 ? no_class : votes_[row].classes[best];
  }

 private:
  double rate(Row row, std::size_t at) const {
    return rates_(votes_[row].classes[at], votes_[row].classes[0]);
  }
  double joint_chance(Row row, std::size_t at) const {
    return true_classes_[row].listed[at] * rate(row, at);
  }

  double chance_of_label(Row row) const {
    double listed = 0;
    double other_rates = rates_by_label_[votes_[row].classes[0]];
    for (std::size_t at = 0; at < votes_[row].listed; ++at) {
      listed += joint_chance(row, at);
      other_rates -= rate(row, at);
    }
    return listed + true_classes_[row].other * std::max(other_rates, 0.0);
  }

  /// One round of expectation maximisation.
  void refit() {
    Grid<double> counts({classes_, classes_});
    // What every class gets, by label. A listed class gets its excess over that as well.
    std::vector<double> shared(classes_);
    for (Row row = 0; row < votes_.size(); ++row) {
      const Votes& votes = votes_[row];
      const TrueClass& p = true_classes_[row];
      const double weight =
          static_cast<double>(table_.weight(row)) * p.anchoring / chance_of_label(row);
      shared[votes.classes[0]] += weight * p.other;
      for (std::size_t at = 0; at < votes.listed; ++at) {
        counts(votes.classes[at], votes.classes[0]) += weight * (p.listed[at] - p.other);
      }
    }
    double wrong = 0;
    double all = 0;
    for (std::size_t truth = 0; truth < classes_; ++truth) {
      for (std::size_t label = 0; label < classes_; ++label) {
        double& count = counts(truth, label);
        count = std::max(count + shared[label], 0.0) * rates_(truth, label);
        all += count;
        if (label != truth) wrong += count;
      }
    }
    set_rates(std::move(counts), std::clamp(wrong / (all + 1), 1e-7, 0.99));
  }

  /// A class with few anchor points tells little of its own rates. So each class gets some more,
  /// whose labels are wrong as often as those of all classes, and in every way alike.
  void set_rates(Grid<double> counts, double noise) {
    constexpr double added_rows = 100;
    noise_ = noise;
    rates_ = std::move(counts);
    rates_by_label_.assign(classes_, 0);
    for (std::size_t truth = 0; truth < classes_; ++truth) {
      const std::span<double> rates = rates_.slice(truth);
      const double rows = std::accumulate(rates.begin(), rates.end(), added_rows);
      for (std::size_t label = 0; label < classes_; ++label) {
        const double usual = label == truth ? 1 - noise : noise / static_cast<double>(classes_ - 1);
        rates[label] = (rates[label] + added_rows * usual) / rows;
        rates_by_label_[label] += rates[label];
      }
    }
  }

  const Table& table_;
  std::span<const Votes> votes_;
  std::size_t classes_;
  std::vector<TrueClass> true_classes_;
  /// T, as [true class, label], and the sums of its columns.
  Grid<double> rates_;
  std::vector<double> rates_by_label_;
  /// The share of the anchor points whose labels are wrong.
  double noise_ = 0;
};

/// Maximises the likelihood over one parameter at a time.
Calibration fit_calibration(const Communicator& comm, const Table& table,
                            std::span<const Votes> votes) {
  Calibration best;
  const auto tune = [&](float Calibration::* parameter, const std::vector<float>& values) {
    const std::vector<double> fits = parallel_map(comm, values.size(), [&](std::size_t at) {
      Calibration tried = best;
      tried.*parameter = values[at];
      return NoiseModel(table, votes, tried).log_likelihood();
    });
    best.*parameter = values[std::ranges::max_element(fits) - fits.begin()];
  };
  for (int round = 0; round < 2; ++round) {
    tune(&Calibration::model_weight, {0.3, 3, 100});
    tune(&Calibration::sharpness, {0.5, 1, 1.3, 1.7, 2.5, 4});
    tune(&Calibration::smoothing, {0, 0.01, 0.03, 0.1, 0.3});
  }
  return best;
}

/// The chance above which flagging rows gives the highest expected F1. That is half of this F1, and
/// so at most 1/2. Where no choice finds the wrong labels well, it would flag mostly sound rows, so
/// it is kept to 1/4 or more.
double best_threshold(const Table& table, std::vector<OutvotedRow> rows, double wrong_labels) {
  std::ranges::stable_sort(rows, std::greater(), &OutvotedRow::chance);
  double flagged = 0;
  double found = 0;
  double best_f_measure = 0.5;
  for (const OutvotedRow& one : rows) {
    const auto weight = static_cast<double>(table.weight(one.row));
    flagged += weight;
    found += weight * one.chance;
    best_f_measure = std::max(best_f_measure, 2 * found / (flagged + wrong_labels));
  }
  return best_f_measure / 2;
}

}  // namespace

LabelCheck check_labels(const Communicator& comm, const Table& table,
                        std::span<const Votes> votes) {
  const Calibration calibration = fit_calibration(comm, table, votes);
  if (!comm.is_root()) return {};
  const NoiseModel model(table, votes, calibration);
  LabelCheck check{.can_judge = model.is_credible()};
  double wrong_labels = 0;
  for (Row row = 0; row < table.rows(); ++row) {
    const double chance = model.chance_of_wrong_label(row);
    wrong_labels += static_cast<double>(table.weight(row)) * chance;
    const ClassId likely = model.likelier_class(row);
    if (likely != no_class) check.outvoted.push_back({row, likely, chance});
  }
  const double threshold = best_threshold(table, check.outvoted, wrong_labels);
  for (OutvotedRow& one : check.outvoted)
    one.is_suspect = check.can_judge && one.chance > threshold;
  return check;
}

}  // namespace leanset
