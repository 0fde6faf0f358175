// A Python estimator as a Learner. This side chooses the rows, their order and the classes'
// numbers, and leanset/_estimators.py gives them the form that the estimator takes.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/option_name.hpp"
#include "base/random.hpp"
#include "classify/binding.hpp"
#include "classify/sample_classes.hpp"
#include "classify/scores.hpp"
#include "parallel/state.hpp"
#include "parallel/threads.hpp"
#include "python/bindings.hpp"
#include "python/cells/encoding.hpp"

namespace leanset::python {
namespace {

/// Weights are scaled down until repeating the rows by them makes about so many. No row is lost.
constexpr double most_repeated_rows = 1e7;
/// The rows that are scored in one call have about so many cells in all.
constexpr std::size_t most_cells_scored = 1 << 22;

template <class T>
using DenseArray = py::array_t<T, py::array::c_style | py::array::forcecast>;

/// Returns `call()`, with the GIL. Python keeps an exception for the caller, and only its message
/// passes through the ranks.
auto call_estimator(auto call) {
  return with_gil([&] {
    try {
      return call();
    } catch (const py::error_already_set& error) {
      if (error.matches(py::module_::import("leanset.errors").attr("Cancelled"))) throw_stopped();
      throw Error(fmt::format("{} raised {}: {}", option_name("classifier"),
                              error.type().attr("__name__").cast<std::string>(),
                              std::string(py::str(error.value()))));
    }
  });
}

struct Fitted {
  /// The table's class for each of the estimator's, which have no gaps.
  std::vector<ClassId> classes;
  std::size_t table_classes = 0;
  std::size_t rows_scored_together = 0;
  /// Null if there is only one class, which many estimators refuse.
  std::shared_ptr<const py::object> model;
};

class EstimatorPredictor final : public Predictor {
 public:
  EstimatorPredictor(const Communicator&, const Fitted& fitted, const PreparedTable& table)
      : fitted_(fitted), table_(table.table()) {}

  Grid<double> scores(std::span<const Row> rows) const override {
    const std::vector<ClassId>& classes = fitted_.classes;
    const std::vector<double> own = ask<double>("scores", rows, classes.size(), 1);
    Grid<double> all({rows.size(), fitted_.table_classes});
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::size_t at = 0; at < classes.size(); ++at) {
        all(row, classes[at]) = own[row * classes.size() + at];
      }
    }
    return all;
  }

  std::vector<ClassId> predict(std::span<const Row> rows) const override {
    std::vector<ClassId> predicted = ask<ClassId>("predict", rows, 1, 0);
    for (ClassId& label : predicted) label = fitted_.classes.at(label);
    return predicted;
  }

 private:
  /// The model's `width` values for each row.
  template <class T>
  std::vector<T> ask(const char* method, std::span<const Row> rows, std::size_t width,
                     T with_one_class) const {
    std::vector<T> answers(rows.size() * width, with_one_class);
    if (!fitted_.model) return answers;
    const auto ask_block = [&](std::size_t first, std::span<const Row> block) {
      ChosenRows chosen{table_, {block.begin(), block.end()}};
      call_estimator([&] {
        const DenseArray<T> answer(call_method(*fitted_.model, method, std::move(chosen)));
        std::copy_n(answer.data(), block.size() * width, answers.begin() + first * width);
      });
    };
    for_each_block(rows, fitted_.rows_scored_together, ask_block);
    return answers;
  }

  const Fitted& fitted_;
  const Table& table_;
};

/// Places in the sample. Unless the estimator takes weights, each comes as often as its weight.
std::vector<Row> shuffled_places(const Sample& sample, bool takes_weights, Random& random) {
  const auto total = static_cast<double>(std::reduce(sample.weights.begin(), sample.weights.end()));
  const double scale = takes_weights ? 0 : std::min(1.0, most_repeated_rows / total);
  std::vector<Row> places;
  for (Row place = 0; place < sample.rows.size(); ++place) {
    const auto copies = std::llround(scale * static_cast<double>(sample.weights[place]));
    places.insert(places.end(), std::max(copies, 1LL), place);
  }
  random.shuffle(places);
  return places;
}

class EstimatorLearner final : public Learner {
 public:
  EstimatorLearner(const py::object& estimator, bool on_threads)
      : estimator_(hold(estimator)),
        identity_{.name = estimator.attr("name").cast<std::string>(),
                  .options = {{"estimator", estimator.attr("digest").cast<std::string>()}}},
        takes_weights_(estimator.attr("takes_weights").cast<bool>()),
        on_threads_(on_threads) {}

  LearnerIdentity identity() const override { return identity_; }
  /// On threads, one of them trains, and the estimator's own threads use the others' cores.
  Abilities abilities() const override { return {.shares_work = on_threads_}; }

  std::unique_ptr<Model> train(const Communicator& comm,
                               const std::shared_ptr<const PreparedTable>& training,
                               const Sample& sample, std::uint64_t seed) const override {
    const Table& table = training->table();
    Fitted own = comm.is_root() ? fit_sample(table, sample, seed, comm.size()) : Fitted();
    return model_with<EstimatorPredictor>(table, *share_among_threads(comm, std::move(own))[0]);
  }

 private:
  Fitted fit_sample(const Table& table, const Sample& sample, std::uint64_t seed,
                    int threads) const {
    Fitted fitted{.classes = classes_in(table, sample),
                  .table_classes = table.classes.size(),
                  .rows_scored_together = 64 + most_cells_scored / (1 + widest_encoding(table))};
    if (fitted.classes.size() == 1) return fitted;
    std::vector<std::int64_t> numbers(table.classes.size());
    std::vector<std::string> names;
    names.reserve(fitted.classes.size());
    for (const ClassId label : fitted.classes) {
      numbers[label] = std::ssize(names);
      names.push_back(table.classes[label]);
    }

    Random random(seed);
    ChosenRows chosen{table, shuffled_places(sample, takes_weights_, random)};
    const bool gives_weights = takes_weights_ && std::ranges::max(sample.weights) > 1;
    std::vector<std::int64_t> labels;
    labels.reserve(chosen.rows.size());
    std::vector<double> weights;
    for (Row& row : chosen.rows) {
      if (gives_weights) weights.push_back(static_cast<double>(sample.weights[row]));
      row = sample.rows[row];
      labels.push_back(numbers[table.labels[row]]);
    }
    fitted.model = call_estimator([&] {
      const py::object given =
          gives_weights ? py::object(to_numpy(std::move(weights))) : py::none();
      return hold(call_method(*estimator_, "fit", std::move(chosen), to_numpy(std::move(labels)),
                              given, names, random.below(INT32_MAX), threads));
    });
    return fitted;
  }

  std::shared_ptr<const py::object> estimator_;
  LearnerIdentity identity_;
  bool takes_weights_;
  bool on_threads_;
};

py::array_t<double> encode_rows(const MatrixEncoding& encoding, const ChosenRows& chosen) {
  py::array_t<double> matrix({chosen.rows.size(), encoding.width()});
  const std::span<double> cells(matrix.mutable_data(), chosen.rows.size() * encoding.width());
  without_gil([&] { encoding.encode(chosen, cells); });
  return matrix;
}

/// For each feature: its name, then its numbers and None, or its codes and its categories. The
/// categories are those that the rows have, and a missing cell has the code -1.
py::list columns_of_rows(const ChosenRows& chosen) {
  py::list columns;
  for (const Column& column : chosen.table.features) {
    std::vector<std::int32_t> codes(chosen.rows.size());
    column.codes.visit([&](auto all) {
      std::ranges::transform(chosen.rows, codes.begin(), [&](Row row) { return all[row]; });
    });
    if (column.is_numeric()) {
      std::vector<double> numbers(codes.size());
      std::ranges::transform(codes, numbers.begin(),
                             [&](Code code) { return column.numbers[code]; });
      columns.append(py::make_tuple(column.name, to_numpy(std::move(numbers)), py::none()));
      continue;
    }
    std::vector<std::int32_t> places(column.words.size(), -1);
    for (const Code code : codes) places[code] = code == missing_code ? -1 : 0;
    py::list categories;
    for (Code code = 0; code < places.size(); ++code) {
      if (places[code] < 0) continue;
      places[code] = static_cast<std::int32_t>(categories.size());
      categories.append(to_str(column.words[code]));
    }
    for (std::int32_t& code : codes) code = places[code];
    columns.append(py::make_tuple(column.name, to_numpy(std::move(codes)), categories));
  }
  return columns;
}

}  // namespace

LearnerPtr make_estimator_learner(const py::object& estimator, bool on_threads) {
  return std::make_shared<EstimatorLearner>(estimator, on_threads);
}

void bind_estimator(py::module_& module) {
  py::class_<ChosenRows>(module, "Rows")
      .def("__len__", [](const ChosenRows& chosen) { return chosen.rows.size(); })
      .def("columns", columns_of_rows);
  py::class_<MatrixEncoding>(module, "MatrixEncoding")
      .def(py::init<const ChosenRows&, bool>())
      .def("encode", encode_rows);
}

}  // namespace leanset::python
