#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <stdexcept>

#include "leanset/leanset.hpp"

namespace leanset {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Names the sample's heaviest class for every row, and calls `on_training` first.
class Majority : public Learner {
 public:
  explicit Majority(
      std::function<void()> on_training = [] {}, int version = 1)
      : on_training_(std::move(on_training)), version_(version) {}

  LearnerIdentity identity() const override { return {"majority", version_}; }

  std::unique_ptr<Model> train(const Communicator&,
                               const std::shared_ptr<const PreparedTable>& training,
                               const Sample& sample, std::uint64_t) const override {
    on_training_();
    return std::make_unique<Shares>(class_weights(training->table(), sample));
  }

 private:
  struct Shares : Model, Predictor {
    explicit Shares(std::vector<Weight> of_classes) : weights(std::move(of_classes)) {}
    std::unique_ptr<Predictor> bind(const Communicator&, const PreparedTable&) const override {
      return std::make_unique<Shares>(weights);
    }
    Grid<double> scores(std::span<const Row> rows) const override {
      Grid<double> all({rows.size(), weights.size()});
      const std::size_t heaviest = std::ranges::max_element(weights) - weights.begin();
      for (std::size_t row = 0; row < rows.size(); ++row) all(row, heaviest) = 1;
      return all;
    }
    std::vector<Weight> weights;
  };

  std::function<void()> on_training_;
  int version_;
};

class Workflows : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directories(folder);
    synth({.rows = 1000, .export_path = flows.files.front()});
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  Input written(const std::string& name, const std::string& text) const {
    std::ofstream(folder + "/" + name) << text;
    return {{folder + "/" + name}};
  }

  static CurveOptions twelve_trials(LearnerPtr learner) {
    return {.sizes = {"100:400:100"}, .repeats = 3, .learner = std::move(learner)};
  }

  const std::string folder = testing::TempDir() + "leanset-workflows-" + std::to_string(getpid());
  const Input flows{{folder + "/flows.csv"}};
};

TEST_F(Workflows, MeasureALearnerOfTheCallersOwn) {
  const Results results =
      evaluate(flows, {.test = {.input = flows}, .learners = {std::make_shared<Majority>()}});
  const std::vector<Weight>& counts = results.get<DataSummary>().class_counts;
  const Evaluation& evaluation = results.get<Evaluations>().front();
  EXPECT_EQ(evaluation.classifier, "majority");
  EXPECT_DOUBLE_EQ(score(evaluation.confusion.values).accuracy(),
                   std::ranges::max(counts) / 1000.0);
}

TEST_F(Workflows, TrainALearnerThatCannotShareItsWorkOnce) {
  std::atomic<int> trained = 0;
  const LearnerPtr learner = std::make_shared<Majority>([&] { ++trained; });
  evaluate(flows, {.test = {.input = flows}, .learners = {learner}}, {.threads = 3});
  EXPECT_EQ(trained, 1);
}

TEST_F(Workflows, RefuseToScoreATableThatWasNotReadByTheSchema) {
  const DataTable known = read(written("known.csv", "x,y,kind,label\n1,5,a,p\n2,4,b,q\n3,4,c,p\n"));
  const auto model = make_knn()->fit(known.table);
  for (const Input& other : {written("fewer.csv", "x,y,kind,label\n1,5,b,p\n2,4,c,q\n3,4,c,p\n"),
                             written("moved.csv", "y,x,kind,label\n5,1,a,p\n4,2,b,q\n4,3,c,p\n")}) {
    EXPECT_THAT([&] { model->predict(read(other).table); },
                ThrowsMessage<Error>(HasSubstr("read_new_rows")));
    EXPECT_EQ(model->predict(read_new_rows(known.schema, other).table).size(), 3);
  }
}

TEST_F(Workflows, LetNoUnlabelledRowInformAModel) {
  const std::string labelled = "x,kind,label\n1,m,p\n2,m,p\n1,n,p\n4,n,q\n2,m,q\n";
  const Input few = written("few.csv", labelled);
  const DataTable alone = read(few);
  const DataTable mixed =
      read(written("mixed.csv", labelled + "9,a,\n0,b,\n3,z,\n"), {.keep_unlabelled = true});
  for (const std::string& name : learner_names()) {
    const LearnerPtr learner = make_learner(name);
    EXPECT_EQ(learner->fit(mixed.table)->scores(read_new_rows(mixed.schema, few).table).values,
              learner->fit(alone.table)->scores(alone.table).values)
        << name;
  }
}

TEST_F(Workflows, WriteTheGapsOfAZeekLogSoThatTheyReadBack) {
  const DataTable log = read(written("conn.log",
                                     "#separator \\x09\n#unset_field\t-\n#fields\tduration\tlabel\n"
                                     "#types\tinterval\tstring\n1.5\tp\n-\tq\n2.5\tq\n1.5\tq\n"));
  write_rows(log, log.table.source_rows.span(), {.export_path = folder + "/rows.csv"});
  const Column duration = read({{folder + "/rows.csv"}}).table.features.front();
  EXPECT_TRUE(duration.is_numeric());
  EXPECT_EQ(duration.codes[1], missing_code);
}

TEST_F(Workflows, PassOnALearnersOwnException) {
  const auto failing = std::make_shared<Majority>([] { throw std::domain_error("mine"); });
  for (const int threads : {1, 3}) {
    EXPECT_THROW(curve(flows, twelve_trials(failing), {.threads = threads}), std::domain_error);
  }
}

TEST_F(Workflows, NameAWrongOptionAsTheCallerSpellsIt) {
  try {
    reduce(flows, {.max_loss = 0.01});
    FAIL();
  } catch (const UsageError& error) {
    EXPECT_STREQ(error.what(), "`max_loss` needs `auto`");
    EXPECT_EQ(error.message([](std::string_view name) { return "<" + std::string(name) + ">"; }),
              "<max-loss> needs <auto>");
  }
}

TEST_F(Workflows, RefuseToReplaceAnInput) {
  EXPECT_THAT([&] { reduce(flows, {.export_path = flows.files.front()}, {.overwrite = true}); },
              ThrowsMessage<UsageError>(HasSubstr("same file")));
  EXPECT_THAT([&] { save(inspect(flows), flows.files.front(), {.overwrite = true}); },
              ThrowsMessage<UsageError>(HasSubstr("same file")));
}

TEST_F(Workflows, StopWhenAskedAndResumeWithoutRepeatingATrial) {
  std::atomic<int> trained = 0;
  const CurveOptions options = twelve_trials(std::make_shared<Majority>([&] { ++trained; }));
  Context context{.threads = 2, .archive = folder + "/curve.h5"};
  context.should_stop = [&] { return trained >= 4; };
  try {
    curve(flows, options, context);
    FAIL();
  } catch (const Stopped& stop) {
    EXPECT_THAT(stop.what(), HasSubstr(std::to_string(trained) + " of 12 trials saved"));
  }
  context.should_stop = nullptr;
  const Results resumed = curve(flows, options, context);
  EXPECT_EQ(trained, 12);
  EXPECT_EQ(resumed.get<Analysis>().points.mean.values.front(),
            curve(flows, options).get<Analysis>().points.mean.values.front());
}

TEST_F(Workflows, ExtendOnlyTheTrialsOfTheSameVersionOfAMethod) {
  CurveOptions options = twelve_trials(std::make_shared<Majority>());
  options.extend = curve(flows, options);
  options.repeats = 4;
  EXPECT_EQ(curve(flows, options).get<Curve>().repeats(), 4);
  options.learner = std::make_shared<Majority>([] {}, 2);
  EXPECT_THAT([&] { curve(flows, options); }, ThrowsMessage<Error>(HasSubstr("other options")));
}

TEST_F(Workflows, HandBackReducedRowsAfterTheirThreadsHaveEnded) {
  const auto weights_on = [&](int threads) {
    const Results results = reduce(flows, {.bins = 3}, {.threads = threads});
    std::vector<Weight> weights;
    const ReducedRows rows = results.get<ReductionRecord>().rows.value_or(ReducedRows());
    rows.weights.read(
        [&](auto piece) { weights.insert(weights.end(), piece.begin(), piece.end()); });
    return weights;
  };
  const std::vector<Weight> weights = weights_on(3);
  EXPECT_EQ(std::reduce(weights.begin(), weights.end()), 1000);
  EXPECT_EQ(weights, weights_on(1));
}

}  // namespace
}  // namespace leanset
