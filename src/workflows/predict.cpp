#include "leanset/unlabelled.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "base/amount.hpp"
#include "base/file_clash.hpp"
#include "base/option_name.hpp"
#include "base/text.hpp"
#include "classify/detector/detector.hpp"
#include "export/extended_rows.hpp"
#include "io/empty_columns.hpp"
#include "io/stream.hpp"
#include "parallel/state.hpp"
#include "roles/added_columns.hpp"
#include "table/distinct.hpp"
#include "workflows/rows.hpp"
#include "workflows/threshold_rows.hpp"

namespace leanset {
namespace {

void check_options(const Input& input, const PredictOptions& options) {
  require_learners({&options.learner, 1});
  if (options.on.empty()) {
    throw UsageError(fmt::format("give the rows to score: {} FILE", option_name("on")));
  }
  check_source_rows_export(options.export_path);
  std::ptrdiff_t readers = 0;
  for (const Input* one : {&input, &options.on, &options.calibrate}) {
    readers += std::ranges::count(one->files, "-");
  }
  if (readers > 1) throw UsageError("standard input, '-', can be read only once");

  std::vector<std::string> given;
  if (!options.calibrate.empty()) given.push_back(option_name("calibrate"));
  if (!options.reading.order_by.empty()) given.push_back(option_name("order-by"));
  if (!options.reading.group_by.empty()) given.push_back(option_name("group-by"));
  if (given.size() > 1)
    throw UsageError(fmt::format("give {} or {}, not both", given[0], given[1]));
  if (!given.empty() && options.fpr.empty()) {
    throw UsageError(fmt::format("{} says which rows set the threshold, so it needs {}", given[0],
                                 option_name("fpr")));
  }
}

void refuse_to_replace_new_rows(const Job& job, const PredictOptions& options) {
  if (!job.comm.is_root()) return;
  std::vector<NamedFile> inputs;
  inputs.reserve(options.on.files.size() + options.calibrate.files.size());
  for (const std::string& path : options.on.files) inputs.push_back({option_name("on"), path});
  for (const std::string& path : options.calibrate.files) {
    inputs.push_back({option_name("calibrate"), path});
  }
  const NamedFile outputs[] = {{"the archive", job.context.archive},
                               {option_name("export"), options.export_path}};
  refuse_clashes(outputs, inputs);
}

/// The columns of all the stream's tables, on every rank.
CopiedColumns columns_of(const Communicator& comm, const FeatureStream& stream) {
  CopiedColumns columns;
  if (comm.is_root()) {
    stream.peek_at_headers(
        [&](const io::Header& header) { columns.place(header.names(), header.spelt_names); });
  }
  return {comm.all_gather(columns.names).front(), comm.all_gather(columns.spelt_names).front()};
}

std::int64_t count_rows_with_unseen_values(const Table& table, const Schema& schema) {
  std::vector<std::uint8_t> has_unseen(table.rows());
  for (std::size_t feature = 0; feature < table.features.size(); ++feature) {
    const Column& column = table.features[feature];
    const std::size_t known = 1 + schema.features[feature].categories.size();
    if (column.words.size() <= known) continue;
    column.codes.visit([&](auto codes) {
      for (std::size_t row = 0; row < codes.size(); ++row) has_unseen[row] |= codes[row] >= known;
    });
  }
  return std::ranges::count(has_unseen, 1);
}

/// Takes the new rows through a detector to the export, a round at a time, and counts them.
class Scorer {
 public:
  /// It reads the headers, so that a wrong file is refused before a model is trained.
  Scorer(const Communicator& comm, Job& job, const Schema& schema, const PredictOptions& options,
         bool may_pause)
      : comm_(comm),
        context_(job.context),
        monitor_(job.monitor),
        may_pause_(may_pause),
        schema_(schema),
        path_(options.export_path),
        // The rows of a round are shared among several models, so it is longer than usual.
        stream_(comm, options.on, schema, {.block_bytes = 4 * options.reading.block_bytes}),
        columns_(columns_of(comm, stream_)),
        counts_{.predicted = std::vector<Weight>(schema.classes.size()),
                .alerts = std::vector<Weight>(schema.classes.size())} {
    if (options.keeps_predictions) kept_ = &job.results.add(RowPredictions());
    for (const std::string& name : schema.classes) class_cells_.push_back(csv_cell(name) + ',');
    for (const std::string name : {"predicted", "attack_score", "alert"}) {
      added_.push_back(roles::name_to_add(columns_.names, name));
      if (added_.back() == name || path_.empty()) continue;
      job.monitor.note(fmt::format("the new rows have a column '{}', so the added one is '{}'",
                                   name, added_.back()));
    }
  }

  /// Only the counts and the comparison are set.
  Alerts score(const Detector& detector) {
    if (!path_.empty()) writer_.emplace(comm_, path_, context_.overwrite, columns_, added_);
    const auto copy = [&](const io::ColumnBatch& batch) {
      if (writer_) writer_->add_rows(batch);
    };
    for (; stream_.header() != nullptr; stream_.next_table()) {
      if (writer_) writer_->begin_table(*stream_.header());
      while (const std::optional<Table> rows = stream_.next_round(copy)) {
        const Detections found = rows->rows() > 0 ? detect(detector, *rows) : Detections();
        write(found);
        if (kept_) keep(found, *kept_);
        if (may_pause_) note_first_words();
        if (comm_.size() == 1 && context_.should_stop && context_.should_stop()) throw_stopped();
      }
    }
    if (writer_) writer_->finish();
    std::ranges::for_each(stream_.notes(), monitor_.note);
    counts_.rows = comm_.sum(counts_.rows);
    counts_.rows_with_unseen_values = comm_.sum(counts_.rows_with_unseen_values);
    comm_.sum_each(counts_.predicted);
    comm_.sum_each(counts_.alerts);
    count_words();
    stream_.note_absurd_cells(monitor_);
    const Weight quiet = counts_.rows - std::reduce(counts_.alerts.begin(), counts_.alerts.end());
    const Weight above = comm_.sum(quiet_above_quartile_);
    if (detector.threshold() && quiet > 0) {
      counts_.comparison.emplace(detector.comparison()).new_share =
          static_cast<double>(above) / static_cast<double>(quiet);
    }
    return counts_;
  }

 private:
  /// A pipe may never end, so this cannot wait for the answer.
  void note_first_words() {
    const std::vector<std::int64_t> words = stream_.words_for_numbers();
    has_noted_words_.resize(words.size());
    for (std::size_t at = 0; at < words.size(); ++at) {
      if (words[at] == 0 || has_noted_words_[at]) continue;
      has_noted_words_[at] = true;
      monitor_.note(fmt::format("column {} is numeric, so its words are taken to be missing",
                                shown(schema_.features[at].name)));
    }
  }

  void count_words() {
    std::vector<std::int64_t> words = stream_.words_for_numbers();
    comm_.sum_each(words);
    for (std::size_t at = 0; at < words.size(); ++at) {
      if (words[at] == 0) continue;
      counts_.features_with_words.push_back(schema_.features[at].name);
      counts_.word_counts.push_back(words[at]);
    }
  }

  Detections detect(const Detector& detector, const Table& rows) {
    Detections found = detector.detect(rows);
    counts_.rows += std::ssize(found.classes);
    counts_.rows_with_unseen_values += count_rows_with_unseen_values(rows, schema_);
    for (const ClassId label : found.classes) ++counts_.predicted[label];
    const double quartile = detector.comparison().lower_quartile;
    for (std::size_t row = 0; row < found.alerts.size(); ++row) {
      quiet_above_quartile_ += found.alerts[row] == 0 && found.attack_scores[row] > quartile;
      counts_.alerts[found.classes[row]] += found.alerts[row];
    }
    return found;
  }

  void keep(const Detections& found, RowPredictions& kept) const {
    const auto append = [&](auto& all, const auto& own) {
      for (const auto& part : comm_.all_gather(own))
        all.insert(all.end(), part.begin(), part.end());
    };
    append(kept.classes, found.classes);
    append(kept.attack_scores, found.attack_scores);
    append(kept.alerts, found.alerts);
  }

  void write(const Detections& found) {
    if (!writer_) return;
    writer_->end_round([&](std::size_t row, std::string& text) {
      text += class_cells_[found.classes[row]];
      if (found.alerts.empty()) {
        text += ',';
        return;
      }
      const double score = found.attack_scores[row];
      std::array<char, 32> digits;
      text.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), score));
      // So that every reader takes the column for one of fractions.
      if (score == 0 || score == 1) text += ".0";
      text += found.alerts[row] != 0 ? ",1" : ",0";
    });
  }

  Communicator comm_;
  const Context& context_;
  Monitor& monitor_;
  bool may_pause_;
  const Schema& schema_;
  std::string path_;
  FeatureStream stream_;
  CopiedColumns columns_;
  io::Names added_;
  /// Each with a comma after it.
  std::vector<std::string> class_cells_;
  std::optional<ExtendedRowWriter> writer_;
  RowPredictions* kept_ = nullptr;
  Alerts counts_;
  Weight quiet_above_quartile_ = 0;
  /// By feature.
  std::vector<bool> has_noted_words_;
};

}  // namespace

Results predict(const Input& input, const PredictOptions& options, const Context& context) {
  check_options(input, options);
  const double fpr = options.fpr.empty() ? 0 : parse_share(options.fpr, option_name("fpr"));
  return run_job(context, options.seed, [&](Job& job) {
    const Communicator& comm = job.comm;
    refuse_to_replace_new_rows(job, options);
    check_files(job, input, options.reading, {}, options.export_path);
    Data data = read_rows(job, input, options.reading, {}, {options.on, options.calibrate});
    make_empty_columns_nominal(comm, data);
    const Schema schema = data.schema;
    Table training;
    std::optional<RowsForThreshold> rows;
    job.time("distinct", [&] {
      if (options.fpr.empty()) {
        training = whole_distinct_rows(comm, std::move(data.shard));
      } else {
        rows = choose_threshold_rows(job, std::move(data), options, fpr);
      }
    });

    std::optional<Scorer> scorer;
    const bool is_shared = comm.sum(comm.is_root() && may_pause(options.on)) == 0;
    if (is_shared || comm.is_root()) {
      scorer.emplace(is_shared ? comm : Communicator(), job, schema, options, !is_shared);
    }
    const Learner& learner = *options.learner;
    const Detector detector = job.time("training", [&] {
      return rows ? Detector(comm, learner, rows->held, fpr, options.seed, job.monitor)
                  : Detector(comm, learner, training, options.seed);
    });
    job.monitor.progress("", 1);

    Alerts alerts =
        job.time("scoring", [&] { return scorer ? scorer->score(detector) : Alerts(); });
    alerts.classifier = learner.identity().name;
    alerts.classes = schema.classes;
    alerts.has_normal_class = schema.has_normal_class;
    alerts.threshold = detector.threshold();
    if (alerts.threshold && rows) {
      alerts.threshold->source = rows->source;
      alerts.threshold->unlabelled_rows = rows->unlabelled_rows;
    }
    if (!scorer) alerts.predicted = alerts.alerts = std::vector<Weight>(schema.classes.size());
    job.results.add(std::move(alerts));
    if (options.export_path.empty() && !options.keeps_predictions) {
      job.monitor.note(
          fmt::format("no row was written, as {} is not given", option_name("export")));
    }
    finish(job);
  });
}

}  // namespace leanset
