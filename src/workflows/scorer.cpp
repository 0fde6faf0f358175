#include "workflows/scorer.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/text.hpp"
#include "parallel/state.hpp"
#include "roles/added_columns.hpp"

namespace leanset {
namespace {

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

}  // namespace

Scorer::Scorer(const Communicator& comm, Job& job, const Schema& schema,
               const PredictOptions& options, bool may_pause)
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
    job.monitor.note(fmt::format("the new rows have a column '{}', so the added one is '{}'", name,
                                 added_.back()));
  }
}

Alerts Scorer::score(const Detector& detector) {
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

/// A pipe may never end, so the note cannot wait for the summary.
void Scorer::note_first_words() {
  const std::vector<std::int64_t> words = stream_.words_for_numbers();
  has_noted_words_.resize(words.size());
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] == 0 || has_noted_words_[at]) continue;
    has_noted_words_[at] = true;
    monitor_.note(fmt::format("column {} is numeric, so its words are taken to be missing",
                              shown(schema_.features[at].name)));
  }
}

void Scorer::count_words() {
  std::vector<std::int64_t> words = stream_.words_for_numbers();
  comm_.sum_each(words);
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] == 0) continue;
    counts_.features_with_words.push_back(schema_.features[at].name);
    counts_.word_counts.push_back(words[at]);
  }
}

Detections Scorer::detect(const Detector& detector, const Table& rows) {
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

void Scorer::keep(const Detections& found, RowPredictions& kept) const {
  const auto append = [&](auto& all, const auto& own) {
    for (const auto& part : comm_.all_gather(own)) all.insert(all.end(), part.begin(), part.end());
  };
  append(kept.classes, found.classes);
  append(kept.attack_scores, found.attack_scores);
  append(kept.alerts, found.alerts);
}

void Scorer::write(const Detections& found) {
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

}  // namespace leanset
