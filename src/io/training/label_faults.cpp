#include "io/training/label_faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/option_name.hpp"
#include "io/coding/evidence.hpp"
#include "io/layouts.hpp"
#include "io/limits.hpp"
#include "io/planning/roles.hpp"
#include "leanset/error.hpp"

namespace leanset::io {

constexpr std::size_t most_likely_classes = 50;

void refuse_label(const Communicator& comm, const Plan& plan,
                  const std::vector<Candidate>& candidates, std::string_view fault) {
  Names likely;
  for (const LeftOut& column : plan.left_out) {
    if (column.reason == reason::second_label) likely.push_back(column.name);
  }
  const std::vector<Column> columns = columns_of(candidates);
  const std::vector<std::size_t> counts = count_different(comm, columns, most_likely_classes + 1);
  std::multimap<std::pair<bool, std::size_t>, std::string> ranked;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (counts[index] >= 2 && counts[index] <= most_likely_classes) {
      ranked.emplace(std::pair(columns[index].is_numeric(), counts[index]), columns[index].name);
    }
  }
  for (const auto& [rank, name] : ranked) likely.push_back(name);
  throw Error(fmt::format(
      "{}: column {} is no usable class label, as it {}; {}", plan.input, shown(plan.label), fault,
      likely.empty() ? "no other column is a candidate for " OPTION("label")
                     : "candidates for " OPTION("label") " are " + shown_list(likely)));
}

std::string fault_in_numbers(const Communicator& comm, const ColumnBuilder& label) {
  const auto is_fraction = [](double number) { return std::isfinite(number) && !is_whole(number); };
  const bool has_words = comm.sum(label.first_word().has_value()) > 0;
  if (comm.sum(std::ranges::any_of(label.numbers(), is_fraction)) > 0 && !has_words) {
    return "is continuous";
  }
  if (can_be_nominal(comm, label)) return "";
  return fmt::format(
      "has more than {} different numbers (if they are classes, give it to " OPTION("nominal") ")",
      ColumnBuilder::spelled_numbers);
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

}  // namespace leanset::io
