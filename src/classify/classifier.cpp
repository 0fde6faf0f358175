#include "leanset/classify/classifier.hpp"

#include <array>

#include "leanset/base/names.hpp"

namespace leanset {

using Factory = std::unique_ptr<Classifier>(const Communicator& comm, const Table& training,
                                            const Table& test, const ClassifierOptions& options);

// Each is defined in the file of its name.
Factory make_naive_bayes;
Factory make_gaussian_nb;
Factory make_forest;
Factory make_svm;
Factory make_svm_rbf;
Factory make_knn;

namespace {

struct Method {
  const char* name;
  Factory* make;
};

constexpr std::array methods{
    Method{"naive-bayes", make_naive_bayes}, Method{"gaussian-nb", make_gaussian_nb},
    Method{"forest", make_forest},           Method{"svm", make_svm},
    Method{"svm-rbf", make_svm_rbf},         Method{"knn", make_knn},
};

}  // namespace

std::vector<std::string> classifier_names() {
  std::vector<std::string> names;
  names.reserve(methods.size());
  for (const Method& method : methods) names.emplace_back(method.name);
  return names;
}

std::unique_ptr<Classifier> make_classifier(const Communicator& comm, const Table& training,
                                            const Table& test, const ClassifierOptions& options) {
  const std::size_t method =
      require_name(classifier_names(), options.name, "--classifier", "classifier");
  return methods[method].make(comm, training, test, options);
}

}  // namespace leanset
