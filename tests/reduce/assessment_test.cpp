#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "classify/evaluation.hpp"
#include "leanset/compare.hpp"
#include "leanset/evaluate.hpp"
#include "leanset/reduce.hpp"
#include "support/world.hpp"

namespace leanset {
namespace {

using testing::ElementsAre;

// Class a has 1 row of p, and b has 1 of p and 9 of q, in both features. With v known values,
// Laplace's rule gives a row of p the odds 2 * (2 / (1 + v))^2 : 11 * (2 / (10 + v))^2. They favour
// a at v = 2, and b at v = 10.
TEST(TrainingOnRanks, CountsOnlyTheValuesThatItsRowsHaveUnlessTheyAreDeclared) {
  const std::vector<std::string> cells{"p", "p", "q", "a", "b", "c", "d", "e", "f", "g", "h"};
  Table table{.features = {nominal_column("x", cells), nominal_column("y", cells)},
              .classes = {"a", "b"},
              .labels = std::vector<ClassId>(cells.size())};
  const auto class_of_p = [&] {
    Table training = take_rows(table, Sample{{0, 1, 2}, {1, 1, 9}});
    training.labels = std::vector<ClassId>{0, 1, 1};
    return train_and_predict(world(), training, table, *make_naive_bayes(), 1).classes.front();
  };
  EXPECT_EQ(class_of_p(), 0);
  for (Column& column : table.features) column.declared = true;
  EXPECT_EQ(class_of_p(), 1);
}

class RenamedKnn : public Learner {
 public:
  explicit RenamedKnn(std::string name) : name_(std::move(name)) {}
  LearnerIdentity identity() const override { return {name_}; }
  std::unique_ptr<Model> train(const Communicator&,
                               const std::shared_ptr<const PreparedTable>& training, const Sample&,
                               std::uint64_t) const override {
    return make_knn()->fit(training->table());
  }

 private:
  std::string name_;
};

class LearnerNames : public testing::Test {
 protected:
  LearnerNames() {
    std::filesystem::create_directory(folder_);
    std::ofstream file(input_.files.front());
    file << "x,class\n";
    for (int row = 0; row < 60; ++row) file << row / 2.0 << ',' << "ab"[row / 10 % 2] << '\n';
  }
  ~LearnerNames() override { std::filesystem::remove_all(folder_); }

  static std::vector<std::string> names_of(const Evaluations& evaluations) {
    std::vector<std::string> names;
    for (const Evaluation& evaluation : evaluations) names.push_back(evaluation.classifier);
    return names;
  }

  const std::string folder_ = testing::TempDir() + "learner-names-" + std::to_string(getpid());
  const Input input_{{folder_ + "/rows.csv"}};
  const TestRows test_{.holdout = "30%"};
  const Context context_{.threads = 1, .archive = folder_ + "/results.h5", .overwrite = true};
};

TEST_F(LearnerNames, StayDistinctAndInOrderInAnArchive) {
  const std::vector<LearnerPtr> learners{
      make_knn(), make_forest({.trees = 2}), make_knn({.neighbours = 35}),
      std::make_shared<RenamedKnn>("knn (2)"), std::make_shared<RenamedKnn>("Étude <1>")};
  const auto expected = ElementsAre("knn", "forest", "knn (2)", "knn (2) (2)", "Étude <1>");
  evaluate(input_, {.test = test_, .learners = learners}, context_);
  const Evaluations evaluations = load(context_.archive).get<Evaluations>();
  EXPECT_THAT(names_of(evaluations), expected);
  EXPECT_NE(evaluations[0].confusion, evaluations[2].confusion);

  reduce(input_, {.test = test_, .learners = learners}, context_);
  EXPECT_THAT(names_of(load(context_.archive).get<Assessment>().baseline), expected);
  compare(input_, {.test = test_, .bins = {2}, .learners = learners}, context_);
  EXPECT_THAT(load(context_.archive).get<Comparison>().classifiers, expected);
}

TEST_F(LearnerNames, AreRefusedIfAnArchiveCouldNotKeepThem) {
  for (const char* name : {"", ".", "a/b", "two\nlines", "\xff"}) {
    const std::vector<LearnerPtr> learners{std::make_shared<RenamedKnn>(name)};
    EXPECT_THROW(evaluate(input_, {.test = test_, .learners = learners}, context_), UsageError);
    EXPECT_THROW(reduce(input_, {.learners = learners}, context_), UsageError);
    EXPECT_THROW(compare(input_, {.test = test_, .learners = learners}, context_), UsageError);
  }
}

}  // namespace
}  // namespace leanset
