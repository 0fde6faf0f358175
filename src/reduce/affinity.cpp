#include "reduce/affinity.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

#include "base/random.hpp"
#include "reduce/affinity_messages.hpp"

namespace leanset {
namespace {

using RowNumbers = std::vector<std::uint32_t>;

// As in scikit-learn.
constexpr int most_passes = 200;
constexpr int passes_to_settle = 15;

/// Similarities are in units of the price, which keeps them within single precision.
AffinityMessages first_messages(const Grid<double>& costs, double price) {
  // Messages oscillate between two equally good exemplars, so a slight jitter breaks ties.
  constexpr double jitter = 1e-4;
  constexpr std::size_t lanes = AffinityMessages::lanes;
  AffinityMessages messages{.rows = costs.shape[0]};
  messages.width = (messages.rows + lanes - 1) / lanes * lanes;
  messages.similarities.assign(messages.rows * messages.width, AffinityMessages::least_similarity);
  messages.responsibilities.resize(messages.similarities.size());
  messages.availabilities.resize(messages.similarities.size());
  messages.support.resize(messages.width);
  Random random(0);
  for (std::size_t i = 0; i < messages.rows; ++i) {
    const auto row = costs.slice(i);
    for (std::size_t k = 0; k < row.size(); ++k) {
      const double similarity = -(i == k ? 1 : row[k] / price) * (1 + jitter * random.uniform());
      messages.similarities[i * messages.width + k] =
          static_cast<float>(std::max<double>(similarity, AffinityMessages::least_similarity));
    }
  }
  return messages;
}

/// The rows that choose themselves: a(k, k) + r(k, k) > 0.
RowNumbers self_chosen(const AffinityMessages& messages) {
  RowNumbers exemplars;
  for (std::uint32_t k = 0; k < messages.rows; ++k) {
    const std::size_t own = k * messages.width + k;
    if (messages.availabilities[own] + messages.responsibilities[own] > 0) exemplars.push_back(k);
  }
  return exemplars;
}

RowNumbers assign(const Grid<double>& costs, const RowNumbers& exemplars) {
  RowNumbers exemplar_of(costs.shape[0]);
  for (std::size_t i = 0; i < exemplar_of.size(); ++i) {
    const auto row = costs.slice(i);
    exemplar_of[i] = std::ranges::min(exemplars, {}, [&](std::uint32_t k) { return row[k]; });
  }
  for (const std::uint32_t k : exemplars) exemplar_of[k] = k;
  return exemplar_of;
}

/// Gives each cluster the member that serves it best, and assigns the rows again.
RowNumbers refine(const Grid<double>& costs, RowNumbers exemplars) {
  const RowNumbers exemplar_of = assign(costs, exemplars);
  for (std::uint32_t& exemplar : exemplars) {
    RowNumbers members;
    for (std::uint32_t i = 0; i < exemplar_of.size(); ++i) {
      if (exemplar_of[i] == exemplar) members.push_back(i);
    }
    exemplar = std::ranges::min(members, {}, [&](std::uint32_t k) {
      double total = 0;
      for (const std::uint32_t i : members) total += costs(i, k);
      return total;
    });
  }
  return assign(costs, exemplars);
}

std::size_t count_exemplars(const RowNumbers& exemplar_of) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < exemplar_of.size(); ++i) count += exemplar_of[i] == i;
  return count;
}

/// What the next exemplar would save once `wanted` are placed, each at the worst-served row.
double guess_price(const Grid<double>& costs, std::size_t wanted) {
  std::vector<double> served(costs.shape[0], std::numeric_limits<double>::infinity());
  double saving = 0;
  for (std::size_t placed = 0; placed <= wanted; ++placed) {
    const auto worst = std::ranges::max_element(served) - served.begin();
    if (served[worst] == 0) break;
    saving = 0;
    for (std::size_t i = 0; i < served.size(); ++i) {
      const double cost = std::min(served[i], costs(i, worst));
      saving += served[i] - cost;
      served[i] = cost;
    }
  }
  return saving;
}

}  // namespace

RowNumbers propagate_affinity(const Grid<double>& costs, double price) {
  AffinityMessages messages = first_messages(costs, price);
  RowNumbers exemplars;
  for (int pass = 0, unchanged = 0; pass < most_passes && unchanged < passes_to_settle; ++pass) {
    pass_messages(messages);
    RowNumbers latest = self_chosen(messages);
    unchanged = latest == exemplars && !latest.empty() ? unchanged + 1 : 1;
    exemplars = std::move(latest);
  }
  return refine(costs, exemplars.empty() ? RowNumbers{0} : exemplars);
}

RowNumbers choose_exemplars(const Grid<double>& costs, std::size_t wanted) {
  constexpr int most_tries = 8;
  constexpr double tolerance = 0.05;
  RowNumbers best(costs.shape[0]);
  std::iota(best.begin(), best.end(), 0);
  if (wanted >= best.size()) return best;
  double price = guess_price(costs, wanted);
  // An infinite saving means that the first exemplar serves all rows at no cost.
  if (wanted == 1 || std::isinf(price)) return refine(costs, {0});

  double least_miss = std::numeric_limits<double>::infinity();
  double too_low = 0;
  double too_high = 0;
  for (int tries = 0; tries < most_tries && least_miss > tolerance; ++tries) {
    RowNumbers found = propagate_affinity(costs, price);
    const double excess = static_cast<double>(count_exemplars(found)) / static_cast<double>(wanted);
    if (std::abs(excess - 1) < least_miss) {
      least_miss = std::abs(excess - 1);
      best = std::move(found);
    }
    (excess > 1 ? too_low : too_high) = price;
    // The count falls slowly with the price, so the steps are long until they bracket it.
    const bool is_bracketed = too_low > 0 && too_high > 0;
    price = is_bracketed ? std::sqrt(too_low) * std::sqrt(too_high)
                         : price * std::clamp(std::pow(excess, 3 + tries), 1e-3, 1e3);
  }
  return best;
}

}  // namespace leanset
