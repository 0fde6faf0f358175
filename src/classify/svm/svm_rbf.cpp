// A support vector machine with a Gaussian kernel for each pair of classes, trained by LIBSVM
// (Chang and Lin, "LIBSVM: a library for support vector machines", 2011). LIBSVM is given one pair
// at a time, so that the ranks can share the pairs.

#include <fmt/format.h>
#include <svm.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/assert.hpp"
#include "base/count_text.hpp"
#include "base/option_name.hpp"
#include "classify/svm/decisions.hpp"
#include "classify/svm/rbf_model.hpp"
#include "leanset/error.hpp"
#include "parallel/host_memory.hpp"
#include "parallel/map.hpp"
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

/// LIBSVM prints its progress through a global pointer, which is its only mutable global. The
/// pointer is set once, so that threads that train at the same time only read it.
void silence_libsvm() {
  [[maybe_unused]] static const bool is_silent = [] {
    svm_set_print_string_function([](const char*) {});
    return true;
  }();
}

struct SupportVector {
  std::size_t point;
  double coefficient;
};

struct Solution {
  std::vector<SupportVector> supports;
  double threshold = 0;

  auto fields() { return std::tie(supports, threshold); }
};

/// The sample in LIBSVM's sparse form, held once a host.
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
    silence_libsvm();
    nodes_ = fill_on_host<svm_node>(comm, points.count * stride_, [&](auto nodes) {
      const Run part = part_on_host(comm, points.count);
      for (std::size_t i = part.first; i < part.end(); ++i) write(points, i, &nodes[i * stride_]);
    });
  }

  /// Copies of a row only raise the limit on its coefficient, by C each. So a heavy row first gets
  /// a few, and if none reaches its limit, the solution is that for all the copies.
  Solution solve(const Machine& machine) const {
    constexpr Weight growth = 16;
    const std::size_t all = count_copies(machine, most_copies);
    for (Weight few = growth; 2 * count_copies(machine, few) <= all; few *= growth) {
      Solution solution = solve(machine, few);
      const auto is_at_limit = [&](const SupportVector& support) {
        return sample_.weights[support.point] > few &&
               std::abs(support.coefficient) > (few - 0.5) * settings_.C;
      };
      if (std::ranges::none_of(solution.supports, is_at_limit)) return solution;
    }
    return solve(machine, most_copies);
  }

 private:
  std::size_t count_copies(const Machine& machine, Weight most_of_a_row) const {
    std::size_t count = 0;
    for (const std::size_t c : {machine.first, machine.second}) {
      for (std::size_t i = sample_.starts[c]; i < sample_.starts[c + 1]; ++i) {
        count += std::min(sample_.weights[i], most_of_a_row);
      }
    }
    return count;
  }

  Solution solve(const Machine& machine, Weight most_of_a_row) const {
    std::vector<double> signs;
    std::vector<svm_node*> copies;
    for (const std::size_t c : {machine.first, machine.second}) {
      for (std::size_t i = sample_.starts[c]; i < sample_.starts[c + 1]; ++i) {
        // LIBSVM only reads them.
        copies.insert(copies.end(), std::min(sample_.weights[i], most_of_a_row),
                      const_cast<svm_node*>(&nodes_[i * stride_]));
      }
      // The decision value is positive for the class that LIBSVM meets first, if its label is 1.
      signs.resize(copies.size(), c == machine.first ? 1 : -1);
    }
    const svm_problem problem{static_cast<int>(copies.size()), signs.data(), copies.data()};
    if (const char* fault = svm_check_parameter(&problem, &settings_)) {
      throw UsageError(fmt::format("svm-rbf: {}", fault));
    }

    const auto destroy = [](svm_model* trained) { svm_free_and_destroy_model(&trained); };
    const std::unique_ptr<svm_model, decltype(destroy)> model(svm_train(&problem, &settings_));
    // The model copies no vector: it points into `nodes_`, in the order of the problem.
    std::vector<SupportVector> supports;
    for (int i = 0; i < model->l; ++i) {
      const std::size_t point = (model->SV[i] - nodes_.data()) / stride_;
      LEANSET_ASSERT(point < sample_.rows.size());
      if (supports.empty() || supports.back().point != point) supports.push_back({point, 0});
      supports.back().coefficient += model->sv_coef[0][i];
    }
    return {std::move(supports), model->rho[0]};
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

/// A machine for each pair of classes, the costliest first.
std::vector<Machine> pair_classes(const RowsByClass& rows) {
  std::vector<Machine> machines;
  for (std::size_t second = 1; second < rows.labels.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) machines.push_back({first, second});
  }
  const auto size = [&](std::size_t c) { return rows.starts[c + 1] - rows.starts[c]; };
  std::ranges::sort(machines, std::greater(), [&](const Machine& machine) {
    return std::tuple(size(machine.first) * size(machine.second), machine.first, machine.second);
  });
  return machines;
}

class RbfSvm : public Learner {
 public:
  RbfSvm(const SvmOptions& options, const RbfKernel& kernel)
      : cost_(options.cost), gamma_(kernel.gamma) {}

  Abilities abilities() const override { return {.shares_work = true}; }
  LearnerIdentity identity() const override {
    LearnerIdentity own{.name = "svm-rbf", .options = {{"cost", fmt::to_string(cost_)}}};
    if (gamma_) own.options["gamma"] = fmt::to_string(*gamma_);
    return own;
  }

  std::unique_ptr<Model> train(const Communicator& comm,
                               const std::shared_ptr<const PreparedTable>& training,
                               const Sample& sample, std::uint64_t) const override {
    LEANSET_ASSERT(!sample.rows.empty());
    const Weight copies = std::accumulate(sample.weights.begin(), sample.weights.end(), Weight{0});
    if (copies > most_copies) {
      throw Error(
          fmt::format("svm-rbf trains on at most {} rows, counting weights as copies, but was "
                      "given {}; use svm, fewer rows, or a reduction made with {}",
                      format_count(most_copies), format_count(copies), option_name("no-weights")));
    }
    const Table& table = training->table();
    const RowsByClass rows = group_by_class(table, sample);
    Encoding encoding(table, sample);
    Points points = encoding.encode(comm, table, rows.rows);
    const double gamma = gamma_ ? *gamma_ : default_gamma(points, rows.weights);
    const Problem problem(comm, points, rows, cost_, gamma);

    std::vector<Machine> machines = pair_classes(rows);
    const std::vector<Solution> solutions = parallel_map(
        comm, machines.size(), [&](std::size_t m) { return problem.solve(machines[m]); });
    std::vector<std::vector<Coefficient>> coefficients(points.count);
    for (std::size_t m = 0; m < machines.size(); ++m) {
      machines[m].threshold = solutions[m].threshold;
      for (const auto [point, coefficient] : solutions[m].supports) {
        coefficients[point].push_back({m, coefficient});
      }
    }
    return make_rbf_model(table, {std::move(encoding), gamma, table.classes.size(), rows.labels,
                                  std::move(machines), std::move(points), std::move(coefficients)});
  }

 private:
  double cost_;
  std::optional<double> gamma_;
};

}  // namespace
}  // namespace leanset::svm

namespace leanset {

LearnerPtr make_svm_rbf(const SvmOptions& options, const RbfKernel& kernel) {
  require_at_least(option_name("cost"), options.cost, svm::least_coefficient);
  if (kernel.gamma) require_at_least(option_name("gamma"), *kernel.gamma, svm::least_coefficient);
  return std::make_shared<svm::RbfSvm>(options, kernel);
}

}  // namespace leanset
