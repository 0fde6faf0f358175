#include "python/cells/readers.hpp"

#include <fast_float/fast_float.h>
#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <chrono>
#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

#include "leanset/error.hpp"

namespace leanset::python {
namespace {

/// Calls `use(T{})` with the type of the array's integers.
void with_integer_type(const ArrayView& array, auto use) {
  const bool is_signed = array.kind == 'i';
  if (array.item_bytes == 1) return is_signed ? use(std::int8_t{}) : use(std::uint8_t{});
  if (array.item_bytes == 2) return is_signed ? use(std::int16_t{}) : use(std::uint16_t{});
  if (array.item_bytes == 4) return is_signed ? use(std::int32_t{}) : use(std::uint32_t{});
  return is_signed ? use(std::int64_t{}) : use(std::uint64_t{});
}

/// The number that a CSV file would hold: 0.1, and not 0.10000000149.
double as_written(float number) {
  constexpr float first_inexact_whole = 0x1p24F;
  if (!std::isfinite(number)) return number;
  if (std::abs(number) < first_inexact_whole &&
      number == static_cast<float>(static_cast<int>(number))) {
    return number;
  }
  std::array<char, 32> text;
  double written = 0;
  fast_float::from_chars(text.data(), fmt::format_to(text.data(), FMT_COMPILE("{}"), number),
                         written);
  return written;
}

template <class Cell>
void read_integers(const ArrayView& array, std::size_t first, std::span<Cell> cells) {
  with_integer_type(array, [&]<class T>(T) {
    for (std::size_t at = 0; at < cells.size(); ++at) {
      cells[at] = static_cast<Cell>(+cell_at<T>(array, first + at));
    }
  });
}

void read_numbers(const ArrayView& array, std::size_t first, std::span<double> cells) {
  if (array.kind != 'f') return read_integers(array, first, cells);
  for (std::size_t at = 0; at < cells.size(); ++at) {
    cells[at] = array.item_bytes == sizeof(float) ? as_written(cell_at<float>(array, first + at))
                                                  : cell_at<double>(array, first + at);
  }
}

template <class Cell>
CellReader<Cell> integer_reader(const ArrayView& array) {
  return {array.size, [array](std::size_t first, std::span<Cell> cells) {
            read_integers(array, first, cells);
          }};
}

/// Whether the library can take the cells as they lie.
template <class T>
bool is_dense(const ArrayView& array, char kind) {
  return array.kind == kind && array.item_bytes == sizeof(T) && array.stride == sizeof(T) &&
         reinterpret_cast<std::uintptr_t>(array.data) % alignof(T) == 0;
}

template <class T>
Array<T> dense_cells(const ArrayView& array) {
  return {array.owner, {reinterpret_cast<const T*>(array.data), array.size}};
}

struct TimeUnit {
  std::string_view name;
  std::int64_t in_day;
  int decimals;
};
constexpr std::int64_t seconds_in_day = 24 * 60 * 60;
constexpr TimeUnit time_units[] = {{"D", 1, 0},
                                   {"s", seconds_in_day, 0},
                                   {"ms", seconds_in_day * 1'000, 3},
                                   {"us", seconds_in_day * 1'000'000, 6},
                                   {"ns", seconds_in_day * 1'000'000'000, 9}};

void append_digits(std::string& text, char separator, std::int64_t number, int width) {
  text.append(1 + width, separator);
  for (auto digit = text.rbegin(); width-- > 0; number /= 10) *digit++ = "0123456789"[number % 10];
}

void write_time(std::int64_t ticks, const TimeUnit& unit, std::string& text) {
  const std::int64_t days = ticks / unit.in_day - (ticks % unit.in_day < 0 ? 1 : 0);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  text = fmt::format_int(static_cast<int>(date.year())).c_str();
  append_digits(text, '-', static_cast<unsigned>(date.month()), 2);
  append_digits(text, '-', static_cast<unsigned>(date.day()), 2);
  if (unit.in_day == 1) return;
  const std::int64_t in_second = unit.in_day / seconds_in_day;
  const std::int64_t since_midnight = (ticks % unit.in_day + unit.in_day) % unit.in_day;
  const std::int64_t seconds = since_midnight / in_second;
  append_digits(text, ' ', seconds / 3600, 2);
  append_digits(text, ':', seconds / 60 % 60, 2);
  append_digits(text, ':', seconds % 60, 2);
  if (unit.decimals > 0) append_digits(text, '.', since_midnight % in_second, unit.decimals);
}

}  // namespace

InputCells number_cells(const ArrayView& numbers, const ArrayView& is_missing) {
  if (is_missing.size == 0) {
    if (is_dense<double>(numbers, 'f')) return dense_cells<double>(numbers);
    if (is_dense<std::int64_t>(numbers, 'i')) return dense_cells<std::int64_t>(numbers);
    const bool fits_int64 = numbers.kind == 'i' || (numbers.kind == 'u' && numbers.item_bytes < 8);
    if (fits_int64) return integer_reader<std::int64_t>(numbers);
  }
  const auto read = [numbers, is_missing](std::size_t first, std::span<double> cells) {
    read_numbers(numbers, first, cells);
    if (is_missing.size == 0) return;
    for (std::size_t at = 0; at < cells.size(); ++at) {
      if (cell_at<bool>(is_missing, first + at)) cells[at] = NAN;
    }
  };
  return CellReader<double>{numbers.size, read};
}

InputCells category_cells(const ArrayView& codes, Array<std::string> values) {
  return CategoryReader{integer_reader<std::int32_t>(codes), std::move(values)};
}

InputCells time_cells(const ArrayView& ticks, std::string_view unit, bool is_utc) {
  const TimeUnit* const known = std::ranges::find(time_units, unit, &TimeUnit::name);
  if (known == std::end(time_units)) throw Error(fmt::format("'{}' is no unit of time", unit));
  const auto read = [ticks, known, is_utc](std::size_t first, std::span<std::string> cells) {
    for (std::size_t at = 0; at < cells.size(); ++at) {
      cells[at].clear();
      const auto time = cell_at<std::int64_t>(ticks, first + at);
      if (time == std::numeric_limits<std::int64_t>::min()) continue;
      write_time(time, *known, cells[at]);
      if (is_utc) cells[at] += "+00:00";
    }
  };
  return CellReader<std::string>{ticks.size, read};
}

}  // namespace leanset::python
