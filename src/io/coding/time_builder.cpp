#include "io/coding/time_builder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/coding/sort_distinct.hpp"
#include "roles/by_value.hpp"

namespace leanset::io {
namespace {

constexpr double hour = 60 * 60;
/// In seconds since 1970, a day in 1973. A smaller number is more likely a duration or a count.
constexpr double earliest_number = 1e8;

bool readings_agree(const Communicator& comm, std::span<const Moment> moments) {
  std::vector<std::array<double, 2>> days;
  for (const Moment& moment : moments) {
    constexpr double day = 24 * hour;
    days.push_back({std::floor(moment.day_first.value_or(0) / day),
                    std::floor(moment.month_first.value_or(0) / day)});
  }
  days = distinct_over_ranks(comm, std::move(days));
  return std::ranges::is_sorted(days, {}, [](const auto& both) { return both[1]; });
}

/// The usual form, such as 13:05:09.25, is read here, as `parse_moment` takes far longer.
std::optional<double> parse_time_of_day(std::string_view text) {
  const auto two_digits = [&](std::size_t at) {
    return is_digit(text[at]) && is_digit(text[at + 1]) ? 10 * (text[at] - '0') + text[at + 1] - '0'
                                                        : 99;
  };
  if (text.size() >= 8 && text[2] == ':' && text[5] == ':' && two_digits(0) < 24 &&
      two_digits(3) < 60) {
    const double seconds = parse_number(text.substr(6)).value_or(-1);
    if (seconds >= 0 && seconds < 61) return two_digits(0) * hour + two_digits(3) * 60 + seconds;
  }
  return parse_moment(text).value_or(Moment{}).day_first;
}

/// Hours from 1 to 12 alone, with both ends, come from a 12-hour clock that has lost its AM and PM,
/// as in the original CIC files. The afternoon would then sort before the morning.
bool lacks_afternoons(std::uint32_t hours) {
  constexpr std::uint32_t one_to_twelve = 0x1ffe;
  constexpr std::uint32_t ends = 1U << 1 | 1U << 12;
  return (hours & ~one_to_twelve) == 0 && (hours & ends) == ends;
}

}  // namespace

DateOrder find_date_order(const Communicator& comm, std::span<const Moment> moments,
                          bool layout_has_day_first) {
  std::array<std::int64_t, 2> against{};
  for (const Moment& moment : moments) {
    against[0] += !moment.day_first;
    against[1] += !moment.month_first;
  }
  comm.sum_each(against);
  if (against[0] > 0) return against[1] > 0 ? DateOrder::mixed : DateOrder::month_first;
  const bool is_sure = against[1] > 0 || layout_has_day_first || readings_agree(comm, moments);
  return is_sure ? DateOrder::day_first : DateOrder::unknown;
}

TimeBuilder::TimeBuilder(const Names& columns)
    : name_(fmt::format("{}", fmt::join(columns, " and "))) {}

void TimeBuilder::add(const ColumnBatch& batch, std::span<const std::size_t> columns,
                      const Dialect& dialect) {
  std::string number;
  std::string unquoted;
  std::string joined;
  for (std::size_t row = 0; row < batch.rows() && is_usable_; ++row) {
    bool is_absent = columns.empty();
    joined.clear();
    for (const std::size_t column : columns) {
      const std::string_view token = batch.token(row, column, number);
      const std::string_view text = token_text(token, dialect, unquoted);
      is_absent |= is_missing_time(token, text, dialect);
      joined.append(trim(text)).push_back(' ');
    }
    row_dates_.push_back(0);
    row_seconds_.push_back(NAN);
    is_usable_ = is_absent || add_time(trim(joined));
  }
}

bool TimeBuilder::add_time(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) {
    const std::optional<double> number = parse_number(text);
    if (!number) return add_date(text, 0);
    // Some tools write 0 for a time that they do not know.
    if (*number == 0 || !std::isfinite(*number)) return true;
    has_numbers_ = true;
    row_seconds_.back() = *number;
    return *number >= earliest_number;
  }
  std::size_t start = colon;
  while (start > 0 && is_digit(text[start - 1])) --start;
  const std::optional<double> seconds = parse_time_of_day(text.substr(start));
  if (!seconds) return false;
  hours_ |= 1U << static_cast<int>(std::clamp(*seconds / hour, 0.0, 24.0));
  return add_date(text.substr(0, start), *seconds);
}

// A time of day with no date is no time, as the rows may span several days.
bool TimeBuilder::add_date(std::string_view text, double seconds) {
  auto known = date_numbers_.find(text);
  if (known == date_numbers_.end()) {
    const std::optional<Moment> date = parse_moment(text);
    if (!date) return false;
    known = date_numbers_.emplace(text, dates_.size()).first;
    dates_.push_back(*date);
  }
  row_dates_.back() = known->second;
  row_seconds_.back() = seconds;
  return true;
}

std::optional<Column> TimeBuilder::settle(const Communicator& comm, bool layout_has_day_first) {
  enum Count { unusable, numbers, dates, rows, missing, counts };
  std::array<std::int64_t, counts> found = {
      !is_usable_, has_numbers_, !date_numbers_.empty(), std::ssize(row_seconds_),
      std::ranges::count_if(row_seconds_, [](double time) { return std::isnan(time); })};
  comm.sum_each(found);
  if (found[unusable] > 0 || (found[numbers] > 0 && found[dates] > 0)) return std::nullopt;
  if (2 * found[missing] > found[rows]) return std::nullopt;
  for (const std::uint32_t hours : comm.all_gather_one(hours_)) hours_ |= hours;
  const DateOrder order = find_date_order(comm, dates_, layout_has_day_first);
  if (order == DateOrder::mixed || order == DateOrder::unknown || lacks_afternoons(hours_)) {
    return std::nullopt;
  }

  for (std::size_t row = 0; row < row_seconds_.size(); ++row) {
    const Moment& date = dates_[row_dates_[row]];
    row_seconds_[row] +=
        (order == DateOrder::day_first ? date.day_first : date.month_first).value_or(0);
  }
  Column times = numeric_column(name_, row_seconds_);
  constexpr std::size_t fewest = roles::fewest_to_judge;
  if (roles::count_different(comm, {times}, fewest).front() < fewest) return std::nullopt;
  return times;
}

}  // namespace leanset::io
