#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "leanset/learner.hpp"

// How the built-in learners tie their parameters to a table.

namespace leanset {

/// The table in the form that a learner prepares. If it already has that form, the result only
/// points to it. All ranks call this together.
template <class Prepared>
std::shared_ptr<const Prepared> as_prepared(const Communicator& comm, const PreparedTable& table) {
  if (const auto* const ready = dynamic_cast<const Prepared*>(&table)) {
    return {std::shared_ptr<void>(), ready};
  }
  return std::make_shared<Prepared>(comm, table.table());
}

/// The names and categories of a training table's features.
class TrainingFeatures {
 public:
  explicit TrainingFeatures(const Table& training);
  /// Throws an Error unless the table's features conform to these (see Table).
  void require_conforming(const Table& table) const;

 private:
  struct Feature {
    std::string name;
    Array<std::string> words;
  };
  std::vector<Feature> features_;
};

/// A model that owns these parameters, and whose predictor is `Bound(comm, parameters, table)`.
template <class Bound, class Parameters>
std::unique_ptr<Model> model_with(const Table& training, Parameters parameters) {
  class Owner : public Model {
   public:
    Owner(const Table& table, Parameters learnt)
        : features_(table), parameters_(std::move(learnt)) {}

    std::unique_ptr<Predictor> bind(const Communicator& comm,
                                    const PreparedTable& table) const override {
      features_.require_conforming(table.table());
      return std::make_unique<Bound>(comm, parameters_, table);
    }

   private:
    TrainingFeatures features_;
    Parameters parameters_;
  };
  return std::make_unique<Owner>(training, std::move(parameters));
}

}  // namespace leanset
