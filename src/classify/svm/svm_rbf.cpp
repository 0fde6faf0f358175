#include <fmt/format.h>
#include <svm.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/option_name.hpp"
#include "classify/classifier.hpp"
#include "classify/svm/rbf_model.hpp"
#include "leanset/error.hpp"
#include "parallel/map.hpp"
#include "parallel/node_memory.hpp"
#include "table/by_class.hpp"

namespace leanset::svm {
namespace {

/// LIBSVM takes no weights, so a row is repeated, and its time grows with the square of the rows.
constexpr Weight most_copies = 1'000'000;
static_assert(most_copies <= std::numeric_limits<int>::max(), "LIBSVM counts rows in an int");

/// scikit-learn's "scale": 1 / (dimensions * the variance of all coordinates).
double default_gamma(const Points& points, std::span<const Weight> weights) {
  double sum = 0;
  double squares = 0;
  double total = 0;
  for (std::size_t i = 0; i < points.count; ++i) {
    const auto weight = static_cast<double>(weights[i]);
    for (const double x : std::span(points.dense_of(i), points.numerics)) {
      sum += weight * x;
      squares += weight * x * x;
    }
    const auto ones = points.nominals - std::ranges::count(points.slots_of(i), points.dimensions);
    sum += weight * ones;
    squares += weight * ones;
    total += weight;
  }
  const double dimensions = points.numerics + points.dimensions - points.dense_width;
  const double spread = (squares - sum * sum / (total * dimensions)) / total;
  return spread > 0 ? 1 / spread : 1;
}

/// The sample in LIBSVM's sparse form, once a node.
class Problem {
 public:
  Problem(const Communicator& comm, const Points& points, const RowsByClass& sample, double cost,
          double gamma)
      : sample_(sample),
        stride_(points.numerics + points.nominals + 1),
        settings_{.svm_type = C_SVC,
                  .kernel_type = RBF,
                  .gamma = gamma,
                  .cache_size = 200,
                  .eps = 1e-3,
                  .C = cost,
                  .shrinking = 1} {
    svm_set_print_string_function([](const char*) {});
    nodes_ = fill_on_node<svm_node>(comm, points.count * stride_, [&](auto nodes) {
      const Run part = part_on_node(comm, points.count);
      for (std::size_t i = part.first; i < part.end(); ++i) write(points, i, &nodes[i * stride_]);
    });
  }

  /// The supports, and after them the threshold.
  ///
  /// Copies of a row only raise the limit on its coefficient, by C each. So a heavy row first gets
  /// a few, and if none reaches its limit, the solution is that for all the copies.
  std::vector<Support> solve(const Duel& duel) const {
    constexpr Weight growth = 16;
    const std::size_t all = count_copies(duel, most_copies);
    for (Weight few = growth; 2 * count_copies(duel, few) <= all; few *= growth) {
      std::vector<Support> supports = solve(duel, few);
      const auto wants_more = [&](const Support& support) {
        return sample_.weights[support.point] > few &&
               std::abs(support.coefficient) > (few - 0.5) * settings_.C;
      };
      if (std::none_of(supports.begin(), supports.end() - 1, wants_more)) return supports;
    }
    return solve(duel, most_copies);
  }

 private:
  std::size_t count_copies(const Duel& duel, Weight most_of_a_row) const {
    std::size_t count = 0;
    for (const std::size_t c : {duel.first, duel.second}) {
      for (std::size_t i = sample_.starts[c]; i < sample_.starts[c + 1]; ++i) {
        count += std::min(sample_.weights[i], most_of_a_row);
      }
    }
    return count;
  }

  std::vector<Support> solve(const Duel& duel, Weight most_of_a_row) const {
    std::vector<double> signs;
    std::vector<svm_node*> copies;
    for (const std::size_t c : {duel.first, duel.second}) {
      for (std::size_t i = sample_.starts[c]; i < sample_.starts[c + 1]; ++i) {
        // LIBSVM only reads them.
        copies.insert(copies.end(), std::min(sample_.weights[i], most_of_a_row),
                      const_cast<svm_node*>(&nodes_[i * stride_]));
      }
      // The decision value is positive for the class that LIBSVM meets first, if its label is 1.
      signs.resize(copies.size(), c == duel.first ? 1 : -1);
    }
    const svm_problem problem{static_cast<int>(copies.size()), signs.data(), copies.data()};
    if (const char* fault = svm_check_parameter(&problem, &settings_)) {
      throw UsageError(fmt::format("svm-rbf: {}", fault));
    }

    const auto destroy = [](svm_model* trained) { svm_free_and_destroy_model(&trained); };
    const std::unique_ptr<svm_model, decltype(destroy)> model(svm_train(&problem, &settings_));
    // The model copies no vector: it points into `nodes_`, in the order of the problem.
    std::vector<Support> supports;
    for (int i = 0; i < model->l; ++i) {
      const std::uint64_t point = (model->SV[i] - nodes_.data()) / stride_;
      if (supports.empty() || supports.back().point != point) supports.push_back({point, 0});
      supports.back().coefficient += model->sv_coef[0][i];
    }
    supports.push_back({0, model->rho[0]});
    return supports;
  }

  static void write(const Points& points, std::size_t point, svm_node* out) {
    const float* const x = points.dense_of(point);
    for (std::size_t j = 0; j < points.numerics; ++j) {
      if (x[j] != 0) *out++ = {static_cast<int>(j + 1), x[j]};
    }
    for (const std::uint32_t slot : points.slots_of(point)) {
      if (slot != points.dimensions) *out++ = {static_cast<int>(slot + 1), 1};
    }
    out->index = -1;
  }

  const RowsByClass& sample_;
  std::size_t stride_;
  svm_parameter settings_;
  Array<svm_node> nodes_;
};

class RbfSvm : public Classifier {
 public:
  RbfSvm(Table training, Table test, const ClassifierOptions& options)
      : training_(std::move(training)),
        test_(std::move(test)),
        cost_(options.cost),
        gamma_(options.gamma) {}

  std::unique_ptr<TestedModel> train(const Communicator& comm, const Sample& sample,
                                     std::uint64_t) const override {
    const Weight copies = std::accumulate(sample.weights.begin(), sample.weights.end(), Weight{0});
    if (copies > most_copies) {
      throw Error(fmt::format(
          "svm-rbf trains on at most {} rows, counting weights as copies, but was given {}; "
          "use svm, fewer rows, or a reduction made with " OPTION("no-weights"),
          most_copies, copies));
    }
    const RowsByClass rows = group_by_class(training_, sample);
    Encoding encoding(training_, sample);
    Points points = encoding.encode(comm, training_, rows.rows);
    const double gamma = gamma_ ? *gamma_ : default_gamma(points, rows.weights);
    const Problem problem(comm, points, rows, cost_, gamma);

    std::vector<Duel> duels = largest_duels_first(rows);
    auto solved =
        parallel_map(comm, duels.size(), [&](std::size_t d) { return problem.solve(duels[d]); });
    for (std::size_t d = 0; d < duels.size(); ++d) {
      duels[d].threshold = solved[d].back().coefficient;
      solved[d].pop_back();
      duels[d].supports = std::move(solved[d]);
    }
    return make_rbf_model(
        {std::move(encoding), std::move(points), rows.labels, std::move(duels), gamma}, test_);
  }

 private:
  static std::vector<Duel> largest_duels_first(const RowsByClass& rows) {
    std::vector<Duel> duels;
    for (std::size_t second = 1; second < rows.labels.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first) duels.push_back({first, second});
    }
    const auto size = [&](std::size_t c) { return rows.starts[c + 1] - rows.starts[c]; };
    std::ranges::sort(duels, std::greater(), [&](const Duel& duel) {
      return std::tuple(size(duel.first) * size(duel.second), duel.first, duel.second);
    });
    return duels;
  }

  Table training_;
  Table test_;
  double cost_;
  std::optional<double> gamma_;
};

}  // namespace
}  // namespace leanset::svm

namespace leanset {

std::unique_ptr<Classifier> make_svm_rbf(const Communicator&, const Table& training,
                                         const Table& test, const ClassifierOptions& options) {
  return std::make_unique<svm::RbfSvm>(training, test, options);
}

}  // namespace leanset
