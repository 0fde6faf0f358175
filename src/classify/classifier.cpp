#include "classify/classifier.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/names.hpp"
#include "base/option_name.hpp"
#include "leanset/learner.hpp"

namespace leanset {

using Factory = std::unique_ptr<Classifier>(const Communicator& comm, const Table& training,
                                            const Table& test, const ClassifierOptions& options);
Factory make_naive_bayes, make_gaussian_nb, make_forest, make_svm, make_svm_rbf, make_knn;

namespace {

struct Bound : Predictor {
  std::unique_ptr<Classifier> classifier;
  std::unique_ptr<TestedModel> model;
  Grid<double> scores(std::span<const Row>) const override { throw Error("no scores yet"); }
  std::vector<ClassId> predict(std::span<const Row> rows) const override {
    return model->predict(rows);
  }
};

struct Deferred : Model {
  Factory* make;
  ClassifierOptions options;
  std::shared_ptr<const PreparedTable> training;
  Sample sample;
  std::uint64_t seed;
  std::unique_ptr<Predictor> bind(const Communicator& comm,
                                  const PreparedTable& table) const override {
    auto bound = std::make_unique<Bound>();
    bound->classifier = make(comm, training->table(), table.table(), options);
    bound->model = bound->classifier->train(comm, sample, seed);
    return bound;
  }
};

struct Adapter : Learner {
  Adapter(Factory* factory, ClassifierOptions settings) : make(factory), options(settings) {}
  Factory* make;
  ClassifierOptions options;
  LearnerIdentity identity() const override { return {options.name}; }
  Abilities abilities() const override {
    return {options.name == "knn", options.cuts_from_whole_table};
  }
  std::unique_ptr<Model> train(const Communicator&,
                               const std::shared_ptr<const PreparedTable>& training,
                               const Sample& sample, std::uint64_t seed) const override {
    auto model = std::make_unique<Deferred>();
    model->make = make;
    model->options = options;
    model->training = training;
    model->sample = sample;
    model->seed = seed;
    return model;
  }
};

LearnerPtr adapt(Factory* make, const ClassifierOptions& options) {
  return std::make_shared<Adapter>(make, options);
}

}  // namespace

std::vector<ClassId> Predictor::predict(std::span<const Row>) const {
  throw Error("no scores yet");
}
std::shared_ptr<const PreparedTable> Learner::prepare(const Communicator&, Table table) const {
  return std::make_shared<PreparedTable>(std::move(table));
}

LearnerPtr make_naive_bayes(const NaiveBayesOptions& options) {
  return adapt(make_naive_bayes, {"naive-bayes", options.cuts_from_whole_table});
}
LearnerPtr make_gaussian_nb() {
  return adapt(make_gaussian_nb, {"gaussian-nb"});
}
LearnerPtr make_forest(const ForestOptions& options) {
  return adapt(make_forest,
               {.name = "forest", .trees = options.trees, .max_depth = options.max_depth});
}
LearnerPtr make_svm(const SvmOptions& options) {
  return adapt(make_svm, {.name = "svm", .cost = options.cost});
}
LearnerPtr make_svm_rbf(const SvmOptions& options, const RbfKernel& kernel) {
  return adapt(make_svm_rbf, {.name = "svm-rbf", .cost = options.cost, .gamma = kernel.gamma});
}
LearnerPtr make_knn(const KnnOptions& options) {
  return adapt(make_knn, {.name = "knn", .neighbours = options.neighbours});
}

std::vector<std::string> learner_names() {
  return {"naive-bayes", "gaussian-nb", "forest", "svm", "svm-rbf", "knn"};
}

LearnerPtr make_learner(std::string_view name, const LearnerOptions& options) {
  const std::size_t place = require_name(learner_names(), name, OPTION("classifier"), "classifier");
  if (options.naive_bayes.cuts_from_whole_table && place != 0) {
    throw UsageError(OPTION("discretize") " whole: only naive-bayes cuts its features");
  }
  const LearnerPtr all[] = {make_naive_bayes(options.naive_bayes),
                            make_gaussian_nb(),
                            make_forest(options.forest),
                            make_svm(options.svm),
                            make_svm_rbf(options.svm, options.kernel),
                            make_knn(options.knn)};
  return all[place];
}

}  // namespace leanset
