#include "workflows/threshold_rows.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "base/option_name.hpp"
#include "report/text.hpp"
#include "roles/classes.hpp"
#include "table/distinct.hpp"
#include "workflows/rows.hpp"

namespace leanset {
namespace {

/// The distinct ones among the rows that `is_wanted`, all as normal rows.
Table distinct_normal_rows(const Communicator& comm, const Shard& shard, auto is_wanted) {
  std::vector<Row> rows;
  for (Row row = 0; row < shard.table.rows(); ++row) {
    if (is_wanted(row)) rows.push_back(row);
  }
  Shard normal = take_rows(comm, shard, rows);
  normal.table.labels = std::vector<ClassId>(rows.size());
  return whole_distinct_rows(comm, std::move(normal));
}

struct NormalRows {
  Table rows;
  ThresholdRows source;
  std::int64_t unlabelled_rows = 0;
};

NormalRows read_calibration_rows(Job& job, const Schema& schema, const PredictOptions& options) {
  const ReadOptions reading{.block_bytes = options.reading.block_bytes};
  const Data data = read_conforming(job.comm, options.calibrate, schema, reading, job.monitor,
                                    {.unlabelled = true, .admits_words = true});
  const Array<ClassId>& labels = data.shard.table.labels;
  Table normal = distinct_normal_rows(job.comm, data.shard, [&](Row row) {
    const bool is_picked = !data.marks.empty() && data.marks[row] == roles::Mark::picked;
    return !is_picked && (data.shard.table.is_normal(labels[row]) || labels[row] == no_class);
  });
  return {std::move(normal), ThresholdRows::calibration, data.summary.unlabelled_rows};
}

/// Picked rows are harder than the traffic, so they serve only if the others are too few.
NormalRows own_normal_rows(const Communicator& comm, const Data& data, double fpr) {
  const auto normal_rows = [&](auto has_mark) {
    return distinct_normal_rows(comm, data.shard, [&](Row row) {
      return data.shard.table.is_normal(data.shard.table.labels[row]) && has_mark(row);
    });
  };
  if (data.summary.picked_rows > 0) {
    for (const ThresholdRows source : {ThresholdRows::random, ThresholdRows::unpicked}) {
      Table normal = normal_rows([&](Row row) {
        return source == ThresholdRows::random ? data.marks[row] == roles::Mark::random
                                               : data.marks[row] != roles::Mark::picked;
      });
      if (std::ssize(normal.labels) >= normal_rows_needed(fpr)) return {std::move(normal), source};
    }
  }
  return {normal_rows([](Row) { return true; }), ThresholdRows::all};
}

RowsForThreshold hold_out_rows(Job& job, Data data, const PredictOptions& options, double fpr) {
  const SplitBy by = split_by(options.reading);
  if (by != SplitBy::rows) {
    Table whole = replicate(job.comm, std::move(data.shard));
    if (by == SplitBy::order)
      return {hold_out_latest(std::move(whole), fpr), ThresholdRows::latest};
    return {hold_out_groups(std::move(whole), options.seed), ThresholdRows::by_group};
  }
  NormalRows normal = options.calibrate.empty() ? own_normal_rows(job.comm, data, fpr)
                                                : read_calibration_rows(job, data.schema, options);
  Table training = whole_distinct_rows(job.comm, std::move(data.shard));
  return {hold_out_copies(std::move(training), std::move(normal.rows), options.seed), normal.source,
          normal.unlabelled_rows};
}

[[noreturn]] void refuse_too_few(const PredictOptions& options, double fpr, ThresholdRows source,
                                 std::int64_t rows) {
  const std::string holder = source == ThresholdRows::calibration ? option_name("calibrate")
                             : source == ThresholdRows::latest
                                 ? "the later half of the training data"
                                 : "the training data";
  std::string remedy = "Give more";
  if (source == ThresholdRows::all) {
    remedy += fmt::format(", there or to {}", option_name("calibrate"));
  }
  if (rows > 1) {
    // It is rounded up to two digits, so that it can be given as it is shown.
    const double least = 100 / static_cast<double>(rows + 1);
    const double step = std::pow(10, std::floor(std::log10(least)) - 1);
    remedy += fmt::format(", or a rate of {:.6g}% or more", std::ceil(least / step) * step);
  }
  throw Error(fmt::format("{} {} needs at least {} distinct normal rows, and {} has {}. {}",
                          option_name("fpr"), options.fpr, format_count(normal_rows_needed(fpr)),
                          holder, format_count(rows), remedy));
}

}  // namespace

RowsForThreshold choose_threshold_rows(Job& job, Data data, const PredictOptions& options,
                                       double fpr) {
  if (!data.schema.has_normal_class) throw Error(roles::ask_for_normal_class(data.schema.classes));
  RowsForThreshold rows = hold_out_rows(job, std::move(data), options, fpr);
  const std::int64_t distinct = count_distinct(rows.held.normal);
  if (distinct < normal_rows_needed(fpr)) refuse_too_few(options, fpr, rows.source, distinct);
  return rows;
}

}  // namespace leanset
