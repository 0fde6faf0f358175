#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "roles/by_name.hpp"
#include "roles/by_value.hpp"

namespace leanset::roles {
namespace {

/// A value for each code of the label, and NaN for one that no row has. Empty if the rows of some
/// label differ.
using ByLabel = std::vector<double>;

/// Three classes may well have a protocol each, numbered 0, 1 and 2.
constexpr std::size_t fewest_numbered_classes = 4;

bool agrees(double& known, double value) {
  if (std::isnan(known)) known = value;
  return known == value;
}

template <class Value>
ByLabel tabulate(const Column& label, std::span<const Value> values) {
  ByLabel by_label(label.words.size(), NAN);
  const bool is_decided = label.codes.visit([&](auto labels) {
    for (std::size_t row = 0; row < labels.size(); ++row) {
      if (!agrees(by_label[labels[row]], values[row])) return false;
    }
    return true;
  });
  return is_decided ? by_label : ByLabel();
}

ByLabel tabulate_column(const Column& label, const Column& column) {
  ByLabel by_label = column.codes.visit([&](auto codes) { return tabulate(label, codes); });
  // Each rank has its own codes for numbers.
  for (double& value : by_label) {
    if (std::isnan(value) || !column.is_numeric()) continue;
    value = value == missing_code ? HUGE_VAL : column.numbers[static_cast<Code>(value)];
  }
  return by_label;
}

ByLabel over_ranks(const Communicator& comm, ByLabel by_label) {
  for (const ByLabel& part : comm.all_gather(by_label)) {
    for (std::size_t code = 0; code < part.size(); ++code) {
      if (!std::isnan(part[code]) && !agrees(by_label[code], part[code])) return {};
    }
  }
  std::erase_if(by_label, [](double value) { return std::isnan(value); });
  return by_label;
}

std::size_t count_distinct(const ByLabel& values) {
  return std::set(values.begin(), values.end()).size();
}

bool is_one_to_one(const ByLabel& one, const ByLabel& other) {
  std::set<std::pair<double, double>> pairs;
  for (std::size_t code = 0; code < one.size(); ++code) pairs.emplace(one[code], other[code]);
  return pairs.size() == count_distinct(one) && pairs.size() == count_distinct(other);
}

bool counts_up(const ByLabel& values) {
  const std::set<double> distinct(values.begin(), values.end());
  double next = *distinct.begin() == 0 ? 0 : 1;
  return distinct.size() >= fewest_numbered_classes &&
         std::ranges::all_of(distinct, [&](double value) { return value == next++; });
}

/// A true feature, such as a destination port, can also have one value for each class, so that
/// alone gives only `perhaps`.
enum class LabelCode { no, perhaps, surely };

std::vector<LabelCode> judge_codes(const Communicator& comm, std::span<const Column> columns,
                                   const Column& label, const Table& table) {
  std::vector<ByLabel> mine;
  std::vector<std::int64_t> undecided;
  for (const Column& column : columns) {
    undecided.push_back(mine.emplace_back(tabulate_column(label, column)).empty());
  }
  comm.sum_each(undecided);

  const std::int64_t rows = comm.sum(std::ssize(table.labels));
  const ByLabel classes =
      over_ranks(comm, tabulate<ClassId>(label, {table.labels.begin(), table.labels.end()}));
  ByLabel is_attack = classes;
  for (double& value : is_attack) value = std::min(value, 1.0);

  std::vector<LabelCode> verdicts(columns.size(), LabelCode::no);
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const ByLabel values = undecided[index] > 0 ? ByLabel() : over_ranks(comm, mine[index]);
    if (values.empty()) continue;
    const Column& column = columns[index];
    const bool matches = count_distinct(values) == values.size() || is_one_to_one(values, classes);
    if (hints_at_label(column.name) || (matches && column.is_numeric() && counts_up(values))) {
      verdicts[index] = rows >= fewest_to_judge ? LabelCode::surely : LabelCode::perhaps;
    } else if (matches || (table.has_normal_class && is_one_to_one(values, is_attack))) {
      verdicts[index] = LabelCode::perhaps;
    }
  }
  return verdicts;
}

}  // namespace

Findings find_label_codes(const Communicator& comm, const Plan& plan, const Table& table,
                          const Column& label) {
  const std::vector<std::size_t> values = count_different(comm, table.features, 2);
  std::vector<Column> columns;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Column& column = table.features[index];
    if (values[index] > 1 && !plan.keeps(column.name)) columns.push_back(column);
  }
  const std::vector<LabelCode> verdicts = judge_codes(comm, columns, label, table);
  const bool others_remain =
      std::ranges::count(verdicts, LabelCode::surely) < std::ssize(table.features);
  Findings findings;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const std::string& name = columns[index].name;
    if (verdicts[index] == LabelCode::surely && others_remain) {
      findings.push_back(usual_finding(name, FindingKind::second_label));
      findings.back().reason += ": it encodes " + label.name;
    } else if (verdicts[index] != LabelCode::no) {
      findings.push_back({name, FindingKind::possible_label, "the label alone decides the value"});
    }
  }
  return findings;
}

}  // namespace leanset::roles
