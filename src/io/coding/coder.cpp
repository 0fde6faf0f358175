#include "io/coding/coder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/option_name.hpp"
#include "io/limits.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

void move_row(ColumnBatch& batch, std::size_t from, std::size_t to) {
  batch.indices[to] = batch.indices[from];
  batch.positions[to] = batch.positions[from];
  batch.lines[to] = batch.lines[from];
}

}  // namespace

RawTable::RawTable(const Plan& plan, bool keep_unlabelled)
    : label(plan.label, plan.label_kind == Kind::nominal ? Kind::nominal : Kind::unknown),
      keeps_unlabelled(keep_unlabelled) {
  features.reserve(plan.features.size());
  for (const auto& feature : plan.features) features.emplace_back(feature.name, feature.kind);
  second_labels.reserve(plan.second_labels.size());
  for (const std::string& name : plan.second_labels)
    second_labels.emplace_back(name, Kind::nominal);
  if (plan.metadata) metadata.emplace(plan.metadata->name, plan.metadata->kind);
  for (const Names& columns : plan.times) times.emplace_back(columns);
  if (!plan.hosts.empty()) hosts.emplace(plan.hosts, Kind::nominal);
}

Coder::Coder(const Binding& binding, const Header& header, std::size_t expected_rows,
             RawTable& table)
    : binding_(binding), header_(header), table_(table) {
  for (std::size_t feature = 0; feature < table.features.size(); ++feature) {
    ColumnBuilder& builder = table.features[feature];
    if (const std::optional<std::size_t> column = binding.features[feature]) {
      builder.begin_input(header, *column, expected_rows);
    } else if (!header.omits_missing_cells) {
      table.lacking.emplace(builder.name(), header.input);
    }
  }
  if (table.hosts && binding.hosts) table.hosts->begin_input(header, *binding.hosts, expected_rows);
  if (binding.label) table.label.begin_input(header, *binding.label, expected_rows);
  for (std::size_t index = 0; index < table.second_labels.size(); ++index) {
    if (const auto column = second_label(index)) {
      table.second_labels[index].begin_input(header, *column, expected_rows);
    }
  }
  if (binding.labels_by_file)
    table.labelled_files.push_back({header.path, table.label.reserve_word()});
  if (table.metadata && binding.metadata)
    table.metadata->begin_input(header, *binding.metadata, expected_rows);
}

void Coder::add(ColumnBatch& batch) {
  if (table_.metadata && table_.metadata->kind() != Kind::nominal) drop_untimed_rows(batch);
  add_labels(batch);
  if (table_.rows + batch.rows() >= std::numeric_limits<Row>::max()) {
    throw Error(fmt::format("{}: a rank holds at most {} rows; use more ranks", header_.input,
                            std::numeric_limits<Row>::max() - 1));
  }
  for (std::size_t feature = 0; feature < table_.features.size(); ++feature) {
    add_column(batch, binding_.features[feature], table_.features[feature]);
  }
  if (table_.metadata && binding_.metadata && binding_.time_of_day) {
    add_joined_times(batch, *binding_.metadata, *binding_.time_of_day, *table_.metadata);
  } else if (table_.metadata && binding_.metadata) {
    add_column(batch, binding_.metadata, *table_.metadata);
  }
  for (std::size_t index = 0; index < table_.second_labels.size(); ++index) {
    add_column(batch, second_label(index), table_.second_labels[index]);
  }
  for (std::size_t time = 0; time < table_.times.size(); ++time) {
    table_.times[time].add(batch, binding_.times[time], header_.dialect);
  }
  if (table_.hosts) add_column(batch, binding_.hosts, *table_.hosts);
  if (header_.is_batch) add_marks(batch);
  if (binding_.weight || batch.columns.size() > header_.fields.size()) {
    add_weights(batch, binding_.weight.value_or(header_.fields.size()));
  }
  table_.rows += batch.rows();
  if (!table_.weights.empty()) table_.weights.resize(table_.rows, 1);
}

void Coder::add_column(const ColumnBatch& batch, std::optional<std::size_t> column,
                       ColumnBuilder& builder) {
  if (column) {
    builder.look_up(batch, *column, scratch_);
  } else {
    scratch_.entries.assign(batch.rows(), missing_code);
  }
  builder.append(scratch_.entries);
}

std::string Coder::trimmed_cell(const ColumnBatch& batch, std::size_t row,
                                std::size_t column) const {
  std::string scratch;
  return std::string(trim(token_text(batch.token(row, column, scratch), header_.dialect)));
}

// A row with no time cannot be put in order, so it is dropped.
void Coder::drop_untimed_rows(ColumnBatch& batch) {
  std::string number;
  std::string unquoted;
  const auto lacks = [&](std::size_t row, std::optional<std::size_t> column) {
    if (!column) return false;
    const std::string_view token = batch.token(row, *column, number);
    return is_missing_time(token, token_text(token, header_.dialect, unquoted), header_.dialect);
  };
  std::size_t kept = 0;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    if (lacks(row, binding_.metadata) || lacks(row, binding_.time_of_day)) continue;
    move_row(batch, row, kept++);
  }
  table_.untimed_rows += batch.rows() - kept;
  batch.resize(kept);
}

void Coder::add_joined_times(const ColumnBatch& batch, std::size_t date, std::size_t time,
                             ColumnBuilder& builder) {
  scratch_.entries.resize(batch.rows());
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    std::string first = trimmed_cell(batch, row, date);
    std::string second = trimmed_cell(batch, row, time);
    // The option may name the time of day first.
    if (second.find(':') == std::string::npos) first.swap(second);
    scratch_.entries[row] =
        builder.look_up_copy(first.append(" ").append(second), date, batch.lines[row]);
  }
  builder.append(scratch_.entries);
}

// Rows without a label leave the batch here, so that their values enter no dictionary.
void Coder::add_labels(ColumnBatch& batch) {
  std::vector<Code>& entries = scratch_.entries;
  entries.assign(batch.rows(),
                 binding_.labels_by_file ? table_.labelled_files.back().entry : missing_code);
  if (binding_.label && !header_.is_batch) table_.label.look_up(batch, *binding_.label, scratch_);
  std::size_t kept = 0;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    Code entry = entries[row];
    // An analyst may clear a cell with the space bar, and a spreadsheet may then quote the space.
    if (header_.is_batch && binding_.label && !trimmed_cell(batch, row, *binding_.label).empty()) {
      entry = table_.label.look_up(batch, row, *binding_.label);
    }
    if (entry == missing_code && binding_.label && binding_.coarse_label) {
      entry = table_.label.look_up(batch, row, *binding_.coarse_label);
    }
    if (entry == missing_code || std::isinf(table_.label.numbers()[entry])) {
      ++table_.unlabelled_rows;
      if (!table_.keeps_unlabelled) continue;
    }
    entries[kept] = entry;
    move_row(batch, row, kept++);
  }
  batch.resize(kept);
  table_.label.append(std::span(entries).first(kept));
}

// A row whose reason was deleted cannot be known to be a random one. A row with none of pick's
// cells is from another file, which was joined to the batch.
void Coder::add_marks(const ColumnBatch& batch) {
  table_.marks.resize(table_.rows + batch.rows(), roles::Mark::none);
  const std::span marks = std::span(table_.marks).last(batch.rows());
  for (std::size_t column = 0; column < header_.fields.size(); ++column) {
    if (header_.fields[column].added != roles::Added::by_pick) continue;
    for (std::size_t row = 0; row < marks.size(); ++row) {
      const std::string text = trimmed_cell(batch, row, column);
      if (column == header_.reason && roles::is_random(text)) marks[row] = roles::Mark::random;
      if (!text.empty() && marks[row] == roles::Mark::none) marks[row] = roles::Mark::picked;
    }
  }
}

void Coder::add_weights(const ColumnBatch& batch, std::size_t column) {
  std::string token;
  std::string scratch;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    const std::string_view text =
        token_text(batch.token(row, column, token), header_.dialect, scratch);
    if (text == "1") continue;
    const double weight = parse_cell_number(text).value_or(
        text.ends_with(",0") ? parse_number(text, ',').value_or(0) : 0);
    if (!is_whole(weight) || weight < 1 || weight > most_weight) {
      const std::string remedy = binding_.weight
                                     ? fmt::format(", or ignore them with {} {}",
                                                   option_name("drop"), header_.fields[column].name)
                                     : "";
      header_.refuse(batch.lines[row],
                     fmt::format("the weight {} is not a whole number from 1 to {}; a weight "
                                 "counts the copies of a row, so make the weights whole{}",
                                 shown(text), most_weight, remedy));
    }
    if (weight == 1) continue;
    has_weighed_ = true;
    table_.weights.resize(table_.rows + row, 1);
    table_.weights.push_back(static_cast<Weight>(weight));
  }
}

}  // namespace leanset::io
