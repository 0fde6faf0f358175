#include "leaks/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "base/names.hpp"
#include "base/number_text.hpp"
#include "leaks/vocabulary.hpp"
#include "roles/classes.hpp"
#include "table/exchange.hpp"

namespace leanset::leaks {
namespace {

/// Truth values count as 0 and 1.
std::optional<double> number_at(const Column& column, Code code) {
  if (column.is_numeric()) return column.numbers[code];
  const std::string word = lower_case(column.words[code]);
  if (word == "true" || word == "false") return word == "true" ? 1 : 0;
  return parse_number(word);
}

}  // namespace

LabelledRows label_rows(const Communicator& comm, const Table& shard, const Column* label) {
  LabelledRows rows{.table = {.features = shard.features, .classes = shard.classes},
                    .normal_classes = shard.normal_classes()};
  Table& table = rows.table;
  if (label == nullptr) {
    table.classes = {""};
    table.labels = std::vector<ClassId>(shard.rows());
  } else if (label->words.size() > roles::most_classes) {
    table.labels = shard.labels;
  } else {
    table.classes.assign(label->words.begin(), label->words.end());
    table.labels = label->codes.visit(
        [](auto codes) { return std::vector<ClassId>(codes.begin(), codes.end()); });
  }

  const std::size_t labels = table.classes.size();
  rows.rows_of_label.resize(labels);
  std::vector<std::int64_t> class_sums(labels);
  for (std::size_t row = 0; row < shard.rows(); ++row) {
    // All rows of a label have the same class, so the first is enough.
    const ClassId own = table.labels[row];
    if (rows.rows_of_label[own]++ == 0 && label != nullptr) class_sums[own] = shard.labels[row];
  }
  for (std::size_t at = 0; at < labels; ++at) class_sums[at] *= rows.rows_of_label[at];
  comm.sum_each(rows.rows_of_label);
  comm.sum_each(class_sums);
  for (std::size_t at = 0; at < labels; ++at) {
    rows.class_of_label.push_back(class_sums[at] /
                                  std::max<std::int64_t>(rows.rows_of_label[at], 1));
  }
  return rows;
}

Table sample_rows(const LabelledRows& rows, const Shard& shard) {
  const std::vector<std::int64_t>& counts = rows.rows_of_label;
  const std::int64_t wanted = std::clamp<std::int64_t>(
      std::reduce(counts.begin(), counts.end()) / (128 * std::ssize(counts)), 32, 256);
  std::vector<Weight> strides;
  std::vector<std::uint64_t> limits;
  strides.reserve(counts.size());
  limits.reserve(counts.size());
  for (const std::int64_t count : counts) {
    limits.push_back(UINT64_MAX / strides.emplace_back(std::max<Weight>(count / wanted, 1)));
  }

  // Multiples of the golden ratio spread evenly over any stretch of positions.
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  // This keeps the weights' sum in range.
  constexpr Weight heaviest = 1 << 20;
  const std::span<const ClassId> labels = rows.table.labels.span();
  std::vector<Row> chosen;
  Row row = 0;
  for (const Run& run : shard.runs) {
    for (std::uint64_t position = run.first; position < run.end(); ++position, ++row) {
      if (position * golden_ratio <= limits[labels[row]]) chosen.push_back(row);
    }
  }
  std::vector<Weight> weights;
  weights.reserve(chosen.size());
  for (const Row one : chosen) {
    weights.push_back(strides[labels[one]] * std::min(shard.table.weight(one), heaviest));
  }
  Table sample = take_rows_and_numbers(rows.table, chosen);
  sample.weights = std::move(weights);
  return sample;
}

Table take_rows_and_numbers(const Table& table, std::span<const Row> rows) {
  Table taken = take_rows(table, rows);
  for (std::size_t at = 0; at < table.features.size(); ++at) {
    if (table.features[at].is_numeric())
      taken.features[at] = take_numbers(table.features[at], rows);
  }
  return taken;
}

bool ValueProfile::is_whole() const {
  return !numbers.empty() && std::ranges::all_of(numbers, leanset::is_whole);
}

bool ValueProfile::is_consecutive() const {
  return is_whole() && numbers.back() - numbers.front() + 1 <= 1.25 * numbers.size();
}

ValueProfile profile_values(const Column& column, const Counts& counts) {
  ValueProfile profile;
  bool has_words = false;
  Weight traffic_margin = 0;
  for (auto first = counts.begin(), end = first; first != counts.end(); first = end) {
    Weight rows = 0;
    for (; end != counts.end() && end->code == first->code; ++end) rows += end->weight;
    ++profile.values;
    profile.rows += rows;
    profile.commonest_rows = std::max(profile.commonest_rows, rows);
    profile.rarest_rows = std::min(profile.rarest_rows, rows);
    profile.most_labels = std::max<std::size_t>(profile.most_labels, end - first);
    if (first->code == missing_code) continue;
    const std::optional<double> number = number_at(column, first->code);
    if (number && std::isfinite(*number)) {
      profile.numbers.push_back(*number);
    } else if (column.words[first->code] != "-") {
      has_words = true;
      traffic_margin += is_traffic_word(column.words[first->code]) ? rows : -rows;
    }
  }
  Weight below = 0;
  const auto middle = std::ranges::find_if(
      counts, [&](const Count& count) { return 2 * (below += count.weight) >= profile.rows; });
  if (column.is_numeric()) profile.median = column.numbers[middle->code];
  if (has_words) profile.numbers.clear();
  if (!column.is_numeric()) std::ranges::sort(profile.numbers);
  profile.has_traffic_words = has_words && traffic_margin >= 0;
  return profile;
}

}  // namespace leanset::leaks
