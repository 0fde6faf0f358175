#pragma once

#include <parquet/schema.h>
#include <parquet/types.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace leanset::io {

/// What the stored values of a Parquet column stand for: the cells that pandas would write to CSV.
class StoredValues {
 public:
  explicit StoredValues(const parquet::ColumnDescriptor& column);

  bool is_moment() const { return meaning_ == Meaning::date || meaning_ == Meaning::timestamp; }

  /// Each returns false if the values need text: they are no numbers, or have too many digits.
  bool to_numbers(std::span<const std::int32_t> values, double* numbers) const;
  bool to_numbers(std::span<const std::int64_t> values, double* numbers) const;
  static bool to_numbers(std::span<const float> values, double* numbers);
  static bool to_numbers(std::span<const double> values, double* numbers);
  template <class Other>
  static bool to_numbers(std::span<const Other> /*values*/, double* /*numbers*/) {
    return false;
  }

  void append(std::int32_t value, std::string& text) const;
  void append(std::int64_t value, std::string& text) const;
  static void append(float value, std::string& text);
  static void append(double value, std::string& text);
  static void append(bool value, std::string& text);
  void append(const parquet::Int96& value, std::string& text) const;
  void append(const parquet::ByteArray& value, std::string& text) const;
  void append(const parquet::FixedLenByteArray& value, std::string& text) const;

 private:
  enum class Meaning { plain, unsigned_integer, decimal, half_float, date, time, timestamp };

  void append_time(std::int64_t ticks, std::string& text) const;

  Meaning meaning_ = Meaning::plain;
  int scale_ = 0;
  int length_ = 0;
  std::int64_t ticks_in_second_ = 1'000'000'000;
  bool is_utc_ = false;
};

}  // namespace leanset::io
