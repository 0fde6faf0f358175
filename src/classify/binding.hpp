#pragma once

#include <memory>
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

/// Which of a training table's features are numeric.
class FeatureKinds {
 public:
  explicit FeatureKinds(const Table& training);
  /// Throws an Error unless the table has as many features, of the same kinds.
  void require_same(const Table& table) const;

 private:
  std::vector<bool> is_numeric_;
};

/// A model that owns these parameters, and whose predictor is `Bound(comm, parameters, table)`.
template <class Bound, class Parameters>
std::unique_ptr<Model> model_with(const Table& training, Parameters parameters) {
  class Owner : public Model {
   public:
    Owner(const Table& table, Parameters learnt) : kinds_(table), parameters_(std::move(learnt)) {}

    std::unique_ptr<Predictor> bind(const Communicator& comm,
                                    const PreparedTable& table) const override {
      kinds_.require_same(table.table());
      return std::make_unique<Bound>(comm, parameters_, table);
    }

   private:
    FeatureKinds kinds_;
    Parameters parameters_;
  };
  return std::make_unique<Owner>(training, std::move(parameters));
}

}  // namespace leanset
