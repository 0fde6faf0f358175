#include "io/training/candidates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/option_name.hpp"
#include "base/random.hpp"
#include "io/coding/evidence.hpp"
#include "io/coding/settle.hpp"
#include "io/planning/roles.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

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
    throw Error(fmt::format(
        "column {} mixes words with more than {} different numbers; give it "
        "to " OPTION("nominal") " or " OPTION("drop") ", or its words to " OPTION("missing"),
        shown(wanted.name), ColumnBuilder::spelled_numbers));
  }
  if (comm.sum(builder.first_number().has_value()) > 0) {
    monitor.note(
        fmt::format("column {} has more words than numbers, so it is nominal; if its words "
                    "stand for missing cells, give them to " OPTION("missing"),
                    shown(wanted.name)));
  }
  return {settle_nominal(comm, builder)};
}

}  // namespace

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

std::vector<Column> columns_of(const std::vector<Candidate>& candidates) {
  std::vector<Column> columns;
  columns.reserve(candidates.size());
  for (const Candidate& candidate : candidates) columns.push_back(candidate.column);
  return columns;
}

std::vector<std::size_t> count_different(const Communicator& comm,
                                         const std::vector<Column>& columns, std::size_t cap) {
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

}  // namespace leanset::io
