#include "io/arrow/values.hpp"

#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>
#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <parquet/exception.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstring>
#include <iterator>

namespace leanset::io {
namespace {

std::int64_t ticks_in_second(parquet::LogicalType::TimeUnit::unit unit) {
  using Unit = parquet::LogicalType::TimeUnit;
  return unit == Unit::MILLIS ? 1'000 : unit == Unit::MICROS ? 1'000'000 : 1'000'000'000;
}

void append_date(std::int64_t days, std::string& text) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  fmt::format_to(std::back_inserter(text), FMT_COMPILE("{:04}-{:02}-{:02}"), int(date.year()),
                 unsigned(date.month()), unsigned(date.day()));
}

}  // namespace

StoredValues::StoredValues(const parquet::ColumnDescriptor& column)
    : length_(column.type_length()) {
  const parquet::LogicalType& type = *column.logical_type();
  if (type.is_int() && !dynamic_cast<const parquet::IntLogicalType&>(type).is_signed()) {
    meaning_ = Meaning::unsigned_integer;
  } else if (type.is_decimal()) {
    meaning_ = Meaning::decimal;
    scale_ = dynamic_cast<const parquet::DecimalLogicalType&>(type).scale();
  } else if (type.is_float16()) {
    meaning_ = Meaning::half_float;
  } else if (type.is_date()) {
    meaning_ = Meaning::date;
  } else if (type.is_time()) {
    meaning_ = Meaning::time;
    ticks_in_second_ =
        ticks_in_second(dynamic_cast<const parquet::TimeLogicalType&>(type).time_unit());
  } else if (type.is_timestamp()) {
    const auto& timestamp = dynamic_cast<const parquet::TimestampLogicalType&>(type);
    meaning_ = Meaning::timestamp;
    ticks_in_second_ = ticks_in_second(timestamp.time_unit());
    is_utc_ = timestamp.is_adjusted_to_utc();
  } else if (column.physical_type() == parquet::Type::INT96) {
    meaning_ = Meaning::timestamp;
  }
}

bool StoredValues::to_numbers(std::span<const std::int32_t> values, double* numbers) const {
  std::ranges::copy(values, numbers);
  return meaning_ == Meaning::plain || (meaning_ == Meaning::unsigned_integer &&
                                        (values.empty() || std::ranges::min(values) >= 0));
}

bool StoredValues::to_numbers(std::span<const std::int64_t> values, double* numbers) const {
  if (meaning_ != Meaning::plain && meaning_ != Meaning::unsigned_integer) return false;
  constexpr std::int64_t most_exact = std::int64_t{1} << 53;
  const std::int64_t least = meaning_ == Meaning::plain ? -most_exact : 0;
  std::ranges::copy(values, numbers);
  return std::ranges::all_of(
      values, [&](std::int64_t value) { return value >= least && value <= most_exact; });
}

// A float stands for its shortest decimal, 0.1 and not 0.10000000149, as it does in a CSV file.
bool StoredValues::to_numbers(std::span<const float> values, double* numbers) {
  std::array<char, 32> digits{};
  for (const float value : values) {
    *numbers = value;
    if (std::abs(value) > 0x1p24F || value != std::trunc(value)) {
      char* const end = digits.data() + digits.size();
      const auto written = std::to_chars(digits.data(), end, value, std::chars_format::scientific);
      std::from_chars(digits.data(), written.ptr, *numbers);
    }
    ++numbers;
  }
  return true;
}

bool StoredValues::to_numbers(std::span<const double> values, double* numbers) {
  std::ranges::copy(values, numbers);
  return true;
}

void StoredValues::append(std::int32_t value, std::string& text) const {
  const bool is_unsigned = meaning_ == Meaning::unsigned_integer;
  append(is_unsigned ? std::int64_t{static_cast<std::uint32_t>(value)} : std::int64_t{value}, text);
}

void StoredValues::append(std::int64_t value, std::string& text) const {
  if (meaning_ == Meaning::date) {
    append_date(value, text);
  } else if (meaning_ == Meaning::time || meaning_ == Meaning::timestamp) {
    append_time(value, text);
  } else if (meaning_ == Meaning::decimal) {
    text += arrow::Decimal128(value).ToString(scale_);
  } else if (meaning_ == Meaning::unsigned_integer) {
    text += fmt::format_int(static_cast<std::uint64_t>(value)).c_str();
  } else {
    text += fmt::format_int(value).c_str();
  }
}

void StoredValues::append_time(std::int64_t ticks, std::string& text) const {
  const std::int64_t ticks_in_day = 86'400 * ticks_in_second_;
  const bool is_before_1970 = ticks % ticks_in_day < 0;
  if (meaning_ == Meaning::timestamp) {
    append_date(ticks / ticks_in_day - is_before_1970, text);
    text += ' ';
  }
  ticks = ticks % ticks_in_day + (is_before_1970 ? ticks_in_day : 0);
  const std::int64_t seconds = ticks / ticks_in_second_;
  fmt::format_to(std::back_inserter(text), FMT_COMPILE("{:02}:{:02}:{:02}"), seconds / 3600,
                 seconds / 60 % 60, seconds % 60);
  if (const std::int64_t fraction = ticks % ticks_in_second_; fraction != 0) {
    text.append(".").append(fmt::format_int(ticks_in_second_ + fraction).c_str() + 1);
  }
  if (is_utc_) text += "+00:00";
}

void StoredValues::append(float value, std::string& text) {
  text += fmt::to_string(value);
}

void StoredValues::append(double value, std::string& text) {
  text += fmt::to_string(value);
}

void StoredValues::append(bool value, std::string& text) {
  text += value ? "True" : "False";
}

void StoredValues::append(const parquet::Int96& value, std::string& text) const {
  append_time(parquet::Int96GetNanoSeconds(value), text);
}

// No cell may hold a NUL, so it is spelt as in JSON lines.
void StoredValues::append(const parquet::ByteArray& value, std::string& text) const {
  if (value.len == 0) return;
  if (meaning_ == Meaning::decimal) {
    PARQUET_ASSIGN_OR_THROW(const auto number,
                            arrow::Decimal256::FromBigEndian(value.ptr, value.len));
    text += number.ToString(scale_);
  } else if (std::memchr(value.ptr, 0, value.len) != nullptr) {
    for (const char letter : std::span(value.ptr, value.len)) {
      letter == '\0' ? text += "\\x00" : text += letter;
    }
  } else {
    text.append(reinterpret_cast<const char*>(value.ptr), value.len);
  }
}

void StoredValues::append(const parquet::FixedLenByteArray& value, std::string& text) const {
  if (meaning_ == Meaning::decimal) {
    append(parquet::ByteArray(length_, value.ptr), text);
  } else if (meaning_ == Meaning::half_float) {
    append(arrow::util::Float16::FromLittleEndian(value.ptr).ToFloat(), text);
  } else {
    fmt::format_to(std::back_inserter(text), "{:02x}",
                   fmt::join(std::span(value.ptr, length_), ""));
  }
}

}  // namespace leanset::io
