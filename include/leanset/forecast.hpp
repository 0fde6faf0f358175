#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "leanset/array.hpp"
#include "leanset/context.hpp"
#include "leanset/results.hpp"

namespace leanset {

enum class Measure { f, precision, recall, novel_f, recall_at_fpr };
inline constexpr std::array<std::string_view, 5> measure_names{"f", "precision", "recall",
                                                               "novel-f", "recall-at-fpr"};

/// Which of a curve's scores become points.
struct Metric {
  Measure measure = Measure::f;
  std::vector<std::string> prevalence;  ///< CLASS=SHARE
  std::string fpr;                      ///< the rate of `recall_at_fpr`, such as "0.1%"

  bool operator==(const Metric&) const = default;
};

/// Sizes are amounts of `Points::total`: "5000", "20%", "10x".
struct FitOptions {
  static inline const std::vector<std::string> default_cutoffs{"10%", "20%", "50%"};
  static inline const std::vector<std::string> default_at{"2x", "10x"};

  std::string fit_to;                ///< every size, if empty
  std::vector<std::string> cutoffs;  ///< if empty, those of the default that can be tested
  std::vector<std::string> at;       ///< if empty, the default
  std::vector<std::string> targets;  ///< CLASS=SCORE, or a score for every class
};

struct ForecastOptions {
  Metric metric;
  FitOptions fit;
};

/// The scores that are fitted, whichever tool measured them. What is not known is NaN or empty.
struct Points {
  std::string classifier;
  std::string metric;
  /// The traffic mix that the scores hold for, as the user gave it.
  std::string prevalence;
  /// If not empty, the sizes count this class's rows alone.
  std::string grown_class;
  /// The size that the user has: 100%, or 1x.
  std::int64_t total = 0;
  /// If not, `total` is only the largest size.
  bool knows_total = true;

  std::vector<std::int64_t> sizes;
  std::vector<std::string> series;
  Grid<std::int64_t> repeats;  ///< [size, series]: those in which the score is defined
  Grid<double> mean;           ///< [size, series]
  Grid<double> deviation;      ///< [size, series]: the standard deviation of the repeats
  Grid<double> train_count;    ///< [size, series]: the class's training rows, on average
  Grid<double> test_count;     ///< [size, series]

  std::vector<double> available;           ///< [series]: the class's rows at `total`
  std::vector<double> held_out;            ///< [series]: its further rows, which only test
  std::vector<std::string> confused_with;  ///< [series]: where most of the class's errors lie

  /// The rate at which "recall-at-fpr" was measured.
  std::string fpr;
  /// Whether identical rows count once in the sizes and the counts.
  bool counts_distinct_rows = false;
  /// [size, series]: the standard error of the mean, if a file of points gives it.
  Grid<double> standard_error;
  /// [series]: the score on each class's latest rows by `time_column`, of a model that was trained
  /// on the earlier ones.
  std::vector<double> later;
  std::string time_column;
  /// [series]: the share of the test rows whose label no training row has.
  std::vector<double> unseen_share;
  /// If not 0, the sizes were drawn from a random sample of so many of the `total` rows.
  std::int64_t pool_rows = 0;
  /// [series]: if the test rows come from a sample, the class's rows in it. `test_count` has the
  /// rows that they stand for.
  std::vector<double> sampled_test;
  /// [size, series]: if so, how far the score may lie below and above `mean` because the sample
  /// has only some of the false alarms. They are the margins of a 90% interval.
  Grid<double> alarm_margin_below;
  Grid<double> alarm_margin_above;
  /// [series]: if the later rows were sampled, the upper end of the 90% interval of `later`.
  std::vector<double> later_upper;
};

struct Fit {
  std::vector<double> parameters;
  double sse;
  double rse;
  double r2;
  std::string status;
};

struct ModelFits {
  std::string model;
  std::string formula;
  std::vector<std::string> parameter_names;
  std::vector<Fit> fits;  ///< [series]
};

struct Fits {
  std::int64_t fit_to;  ///< the largest size used
  std::vector<std::string> series;
  std::vector<ModelFits> models;
};

/// Each model is fitted up to a cutoff, and compared with the means at all larger sizes.
struct Backtest {
  std::vector<std::int64_t> cutoffs;
  /// The models, then "last_value" and "forecast".
  std::vector<std::string> models;
  std::vector<std::string> series;
  Grid<double> error;        ///< [cutoff, model, series]: the mean absolute difference
  Grid<std::string> status;  ///< [cutoff, model, series]
  Grid<double> coverage;     ///< [cutoff, series]: the share of the means in the 90% interval
};

/// The default forecast at some sizes, with its 90% interval.
struct Outlook {
  std::vector<std::int64_t> sizes;
  std::vector<std::string> series;
  Grid<double> estimate;  ///< [size, series]
  Grid<double> lower;
  Grid<double> upper;
};

/// From the easiest to the hardest.
enum class Verdict {
  reached,
  within_noise,
  reachable,
  uncertain,
  too_few_examples,
  never_tested,
  levels_off
};

/// What a target needs. A number that the verdict does not give is NaN.
struct Need {
  std::string series;
  double score;
  Verdict verdict;
  /// The training size: from which every measured mean meets the target, or at which the forecast
  /// does. The range is where its interval's ends do; an uncertain target has only the lower end.
  double rows;
  double rows_lower;
  double rows_upper;
  /// The size at which the forecast falls below a target that is met now.
  double lost_at;
  /// The class whose training rows `have`, `need` and `to_collect` count. If empty, all classes.
  std::string counted;
  double have;
  double need;
  double to_collect;
  /// The further rows of `counted`, which only test.
  double held_out;
  /// The forecast at the search horizon, if it levels off. NaN if unseen attacks hold it down.
  double level;
  std::string confused_with;
  /// The test rows of the series that it takes to tell its last score from the target.
  double test_rows_needed;
};

/// How far a series' present score can be trusted, and what more rows of the same kind cannot mend.
/// What is not known is NaN.
struct Standing {
  /// The 90% interval of `Forecast::current`.
  double lower;
  double upper;
  /// The different rows that the last score was tested on.
  double test_rows;
  /// The test rows that it takes to know that score to within 0.1.
  double test_rows_needed;
  /// If the curve falls by more than its noise, the size at which it was best.
  double falls_from;
  /// Whether `Points::later` is below the last score by more than its noise.
  bool is_worse_later;
  /// What the score loses if every test row of an attack that training lacks is mistaken.
  double unseen_loss;
};

struct Forecast {
  Outlook asked;
  /// For drawing: from the largest size fitted to the largest asked for or needed.
  Outlook band;
  /// [series]: the estimate for the rows that the user has.
  std::vector<double> current;
  /// [series]: whether the evidence is too thin to answer a target.
  std::vector<bool> too_few_examples;
  std::vector<Need> needs;
  /// [series]. It is empty in an archive of format 1.
  std::vector<Standing> standings;
};

struct Analysis {
  Points points;
  Fits fits;
  Backtest backtest;
  Forecast forecast;
};

/// Fits and forecasts a curve again. The results are the earlier ones, with a new Analysis.
Results forecast(Results earlier, const ForecastOptions& options = {}, const Context& context = {});

/// The same from a file: an archive, or a table with the columns size and score, and optionally
/// series, train_count, test_count, standard_error and model.
Results forecast(const std::string& path, const ForecastOptions& options = {},
                 const Context& context = {});

}  // namespace leanset
