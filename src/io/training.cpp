#include "io/training.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <unordered_map>

#include "io/classes.hpp"
#include "io/label_codes.hpp"
#include "io/layouts.hpp"
#include "io/limits.hpp"
#include "io/roles.hpp"
#include "io/settle.hpp"
#include "leanset/base/error.hpp"
#include "leanset/base/random.hpp"
#include "leanset/parallel/agreement.hpp"

namespace leanset::io {
namespace {

constexpr std::size_t most_likely_classes = 50;

/// A column of the plan, which is a feature unless there is a reason.
struct Candidate {
  Column column;
  std::string reason;
  std::int64_t infinite_cells = 0;
};

bool is_whole(double number) {
  return number == std::floor(number);
}

// Whether the rows hold each of as many consecutive whole numbers, in whatever order.
bool numbers_the_rows(const Communicator& comm, const Column& column, std::int64_t rows) {
  const auto values = column.numbers.span().subspan(1);
  const bool plausible =
      values.size() == column.codes.size() && std::ranges::all_of(values, is_whole);
  if (comm.sum(!plausible) > 0 || rows < fewest_to_judge) return false;
  const double least =
      std::ranges::min(comm.all_gather_one(values.empty() ? HUGE_VAL : values.front()));
  if (least != 0 && least != 1) return false;
  std::uint64_t difference = 0;
  for (const double value : values) difference += scramble(std::min(value - least, 0x1p62));
  const Run part = comm.part_of(rows);
  for (std::uint64_t row = part.first; row < part.end(); ++row) difference -= scramble(row);
  std::uint64_t total = 0;
  for (const std::uint64_t each : comm.all_gather_one(difference)) total += each;
  return total == 0;
}

Candidate settle_words(const Communicator& comm, const Wanted& wanted, ColumnBuilder& builder,
                       Monitor& monitor) {
  if (wanted.kind == Kind::unknown) refuse_stray_words(comm, builder);
  std::string reason = wanted.may_be_text ? reason_in_words(comm, builder) : "";
  if (!reason.empty()) return {{.name = wanted.name}, std::move(reason)};
  if (wanted.kind == Kind::unknown && !can_be_nominal(comm, builder)) {
    throw Error(
        fmt::format("column {} mixes words with more than {} different numbers; give it "
                    "to --nominal or --drop, or its words to --missing",
                    shown(wanted.name), ColumnBuilder::spelled_numbers));
  }
  if (comm.sum(builder.first_number().has_value()) > 0) {
    monitor.note(
        fmt::format("column {} has more words than numbers, so it is nominal; if its words "
                    "stand for missing cells, give them to --missing",
                    shown(wanted.name)));
  }
  return {settle_nominal(comm, builder)};
}

std::vector<Candidate> settle_features(const Communicator& comm, const Plan& plan, RawTable& raw,
                                       std::int64_t rows, Monitor& monitor) {
  const std::vector<bool> numeric = find_numeric(comm, raw.features);
  std::vector<std::int64_t> infinite;
  infinite.reserve(raw.features.size());
  for (const ColumnBuilder& builder : raw.features) infinite.push_back(builder.infinite_cells());
  comm.sum_each(infinite);

  std::vector<Candidate> candidates;
  for (std::size_t index = 0; index < raw.features.size(); ++index) {
    const Wanted& wanted = plan.features[index];
    ColumnBuilder& builder = raw.features[index];
    Candidate candidate = numeric[index] ? Candidate{settle_numeric(builder)}
                                         : settle_words(comm, wanted, builder, monitor);
    if (numeric[index] && !wanted.is_kept && wanted.name == plan.columns.front() &&
        numbers_the_rows(comm, candidate.column, rows)) {
      candidate.reason = reason::row_number;
    }
    candidate.infinite_cells = infinite[index];
    candidates.push_back(std::move(candidate));
  }
  return candidates;
}

// How many different values each column has, up to `cap`.
std::vector<std::size_t> count_values(const Communicator& comm, const std::vector<Column>& columns,
                                      std::size_t cap) {
  // Each rank gives the smallest values of each column, padded with infinities.
  std::vector<double> mine(columns.size() * cap, HUGE_VAL);
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    if (!column.is_numeric() || column.numbers.empty()) continue;
    std::copy_n(column.numbers.begin() + 1, std::min(cap, column.numbers.size() - 1),
                mine.begin() + index * cap);
  }
  const std::vector<std::vector<double>> all = comm.all_gather(mine);
  std::vector<std::size_t> counts;
  counts.reserve(columns.size());
  for (std::size_t index = 0; index < columns.size(); ++index) {
    std::vector<double> values = {HUGE_VAL};
    for (const auto& part : all)
      values.insert(values.end(), &part[index * cap], &part[index * cap] + cap);
    std::ranges::sort(values);
    const std::size_t numbers = std::unique(values.begin(), values.end()) - values.begin() - 1;
    const Column& column = columns[index];
    counts.push_back(std::min(cap, column.is_numeric() ? numbers : column.words.size() - 1));
  }
  return counts;
}

std::vector<Column> columns_of(const std::vector<Candidate>& candidates) {
  std::vector<Column> columns;
  columns.reserve(candidates.size());
  for (const Candidate& candidate : candidates) columns.push_back(candidate.column);
  return columns;
}

[[noreturn]] void refuse_label(const Communicator& comm, const Plan& plan,
                               const std::vector<Candidate>& candidates, std::string_view fault) {
  Names likely;
  for (const LeftOut& column : plan.left_out) {
    if (column.reason == reason::second_label) likely.push_back(column.name);
  }
  const std::vector<Column> columns = columns_of(candidates);
  const std::vector<std::size_t> counts = count_values(comm, columns, most_likely_classes + 1);
  std::multimap<std::pair<bool, std::size_t>, std::string> ranked;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (counts[index] >= 2 && counts[index] <= most_likely_classes) {
      ranked.emplace(std::pair(columns[index].is_numeric(), counts[index]), columns[index].name);
    }
  }
  for (const auto& [rank, name] : ranked) likely.push_back(name);
  throw Error(fmt::format("{}: column {} is no usable class label, as it {}; {}", plan.input,
                          shown(plan.label), fault,
                          likely.empty() ? "no other column is a candidate for --label"
                                         : "candidates for --label are " + shown_list(likely)));
}

// Empty if nothing is wrong with the numbers in the label column.
std::string fault_in_numbers(const Communicator& comm, const ColumnBuilder& label) {
  const auto is_fraction = [](double number) { return std::isfinite(number) && !is_whole(number); };
  const bool has_words = comm.sum(label.first_word().has_value()) > 0;
  if (comm.sum(std::ranges::any_of(label.numbers(), is_fraction)) > 0 && !has_words) {
    return "is continuous";
  }
  if (can_be_nominal(comm, label)) return "";
  return fmt::format(
      "has more than {} different numbers (if they are classes, give it to --nominal)",
      ColumnBuilder::spelled_numbers);
}

std::vector<Label> count_labels(const Communicator& comm, const Column& column) {
  std::vector<std::int64_t> rows(column.words.size());
  column.codes.visit([&](auto codes) {
    for (const auto code : codes) ++rows[code];
  });
  comm.sum_each(rows);
  std::vector<Label> labels;
  labels.reserve(rows.size());
  for (std::size_t code = 1; code < rows.size(); ++code)
    labels.push_back({column.words[code], rows[code]});
  return labels;
}

std::string fault_in_labels(const std::vector<Label>& labels, const Plan& plan, bool all_numbers,
                            std::int64_t rows) {
  const auto count = std::ssize(labels);
  if (labels.size() > most_classes) {
    return fmt::format("has {} different values, and the limit is {} classes", count, most_classes);
  }
  const bool is_text = plan.label_kind == Kind::text || plan.label_kind == Kind::date;
  const bool hardly_repeats = plan.label_kind != Kind::nominal && !plan.is_reduced &&
                              2 * count > rows && (rows >= fewest_to_judge || is_text);
  const bool is_a_count =
      plan.label_is_a_guess && all_numbers && labels.size() > most_likely_classes;
  return hardly_repeats || is_a_count
             ? fmt::format("has {} different values in {} rows", count, rows)
             : "";
}

bool same_cells(const Column& one, const Column& other) {
  return std::ranges::equal(std::as_bytes(one.numbers.span()),
                            std::as_bytes(other.numbers.span())) &&
         std::ranges::equal(one.words, other.words) &&
         std::ranges::equal(one.codes.bytes(), other.codes.bytes());
}

// For each column, the first that has the same cells on every rank.
std::vector<std::size_t> find_originals(const Communicator& comm,
                                        const std::vector<Column>& columns) {
  std::vector<std::uint32_t> first_here;
  std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> by_hash;
  for (const Column& column : columns) {
    // Columns that differ mostly do so early, or in their dictionaries' sizes.
    const auto bytes = column.codes.bytes();
    auto& alike = by_hash[XXH3_64bits_withSeed(
        bytes.data(), std::min<std::size_t>(bytes.size(), 1 << 16), column.dictionary_size())];
    const auto same = std::ranges::find_if(
        alike, [&](std::uint32_t earlier) { return same_cells(columns[earlier], column); });
    first_here.push_back(same == alike.end() ? alike.emplace_back(first_here.size()) : *same);
  }
  const auto all = comm.all_gather(first_here);
  std::map<std::vector<std::uint32_t>, std::size_t> first_everywhere;
  std::vector<std::size_t> originals;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    std::vector<std::uint32_t> key;
    key.reserve(all.size());
    for (const auto& part : all) key.push_back(part[index]);
    originals.push_back(first_everywhere.emplace(std::move(key), index).first->second);
  }
  return originals;
}

// The label as a numeric column would hold it, so that a copy of it can be found.
Column as_numbers(const Column& label) {
  std::vector<double> numbers;
  for (const std::string& word : label.words) numbers.push_back(parse_number(word).value_or(NAN));
  std::vector<double> present(numbers.size(), NAN);
  label.codes.visit([&](auto codes) {
    for (const auto code : codes) present[code] = numbers[code];
  });
  Column column = numeric_column(label.name, present);
  const Codes code_of = column.codes;
  column.codes = Codes::make(column.dictionary_size(), label.codes.size(),
                             [&](std::size_t row) { return code_of[label.codes[row]]; });
  return column;
}

// Constant columns are equal by chance, and do no harm, so they stay.
void mark_copies(const Communicator& comm, const Plan& plan, const Column& label,
                 std::vector<Candidate>& candidates) {
  std::vector<Column> columns = {label};
  std::vector<std::size_t> places = {0};
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    if (!candidates[index].reason.empty()) continue;
    columns.push_back(candidates[index].column);
    places.push_back(index);
  }
  const std::vector<std::size_t> originals = find_originals(comm, columns);
  const std::vector<std::size_t> values = count_values(comm, columns, 2);
  for (std::size_t index = 1; index < columns.size(); ++index) {
    if (originals[index] != index && values[index] > 1 && !plan.features[places[index]].is_kept) {
      candidates[places[index]].reason = "a copy of " + columns[originals[index]].name;
    }
  }
}

void mark_label_codes(const Communicator& comm, const Plan& plan, const Column& label,
                      const Data& data, std::vector<Candidate>& candidates, Monitor& monitor) {
  const std::vector<std::size_t> values = count_values(comm, columns_of(candidates), 2);
  std::vector<Column> columns;
  std::vector<std::size_t> places;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    if (!candidates[index].reason.empty() || plan.features[index].is_kept || values[index] < 2)
      continue;
    columns.push_back(candidates[index].column);
    places.push_back(index);
  }
  const std::vector<LabelCode> verdicts = find_label_codes(comm, columns, label, data);
  const bool others_remain =
      std::ranges::count(verdicts, LabelCode::surely) <
      std::ranges::count_if(candidates, [](const Candidate& one) { return one.reason.empty(); });
  Names doubtful;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (verdicts[index] == LabelCode::surely && others_remain) {
      candidates[places[index]].reason =
          fmt::format("{}: it encodes {}", reason::second_label, label.name);
    } else if (verdicts[index] != LabelCode::no) {
      doubtful.push_back(columns[index].name);
    }
  }
  if (doubtful.empty()) return;
  monitor.note(
      fmt::format("kept, though the label alone decides the value: {}; give a second label to "
                  "--drop, and a true feature to --keep",
                  shown_list(doubtful)));
}

void take_features(const Plan& plan, std::vector<Candidate>& candidates, Data& data) {
  std::unordered_map<std::string, std::string> reasons;
  for (const LeftOut& column : plan.left_out) reasons[column.name] = column.reason;
  for (Candidate& candidate : candidates) {
    if (!candidate.reason.empty()) {
      reasons[candidate.column.name] = candidate.reason;
      continue;
    }
    data.summary.infinite_cells.push_back(candidate.infinite_cells);
    data.shard.table.features.push_back(std::move(candidate.column));
  }
  for (const std::string& name : plan.columns) {
    if (!reasons.contains(name)) continue;
    data.summary.left_out.push_back(name);
    data.summary.left_out_reasons.push_back(reasons[name]);
  }
  if (data.shard.table.features.empty()) {
    throw Error(fmt::format("{} has no features: {} are left out, unless given to --keep",
                            plan.input, shown_list(data.summary.left_out)));
  }
}

}  // namespace

void settle_training(const Communicator& comm, const Plan& plan, const ReadOptions& options,
                     RawTable& raw, Data& data, Monitor& monitor) {
  const std::int64_t rows = data.summary.rows;
  std::vector<Candidate> candidates = settle_features(comm, plan, raw, rows, monitor);
  const auto require_sound = [&](const std::string& fault) {
    if (!fault.empty()) refuse_label(comm, plan, candidates, fault);
  };

  require_sound(fault_in_numbers(comm, raw.label));
  const bool all_numbers =
      comm.sum(raw.label.kind() == Kind::nominal || raw.label.first_word()) == 0;
  const Column label = settle_nominal(comm, raw.label, no_words);
  const std::vector<Label> labels = count_labels(comm, label);
  require_sound(fault_in_labels(labels, plan, all_numbers, rows));
  Classes classes = make_classes(labels, plan, options, monitor);
  require_agreement(comm, fmt::format("{} {}", classes.mapping.labels, classes.mapping.classes),
                    options.classes);
  if (classes.names.size() == 1)
    require_sound("has a single class, " + shown(classes.names.front()));

  Table& table = data.shard.table;
  table.classes = std::move(classes.names);
  table.has_normal_class = classes.has_normal;
  assign_classes(label, classes.mapping, table);
  data.summary.class_mapping = std::move(classes.mapping);

  mark_copies(comm, plan, all_numbers ? as_numbers(label) : label, candidates);
  mark_label_codes(comm, plan, label, data, candidates, monitor);
  take_features(plan, candidates, data);
  if (raw.aside) {
    table.asides = {options.order_by.empty()
                        ? settle_nominal(comm, *raw.aside)
                        : settle_times(comm, *raw.aside, plan.layout && plan.layout->day_first)};
  }
}

}  // namespace leanset::io
