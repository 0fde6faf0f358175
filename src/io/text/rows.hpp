#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/blocks.hpp"
#include "io/text/header.hpp"

namespace leanset::io {

/// The tokens of as many rows as stay in the cache while they are coded column by column.
struct Batch {
  /// Followed by `text_padding`.
  const char* text = nullptr;
  /// Token i runs from starts[i] to the byte before starts[i + 1].
  const std::uint32_t* starts = nullptr;
  /// Each row's first token, and its line.
  std::vector<std::uint32_t> firsts;
  std::vector<std::int64_t> lines;
  /// Each row has a token after its last column: ARFF's instance weight.
  bool has_weights = false;

  std::size_t rows() const { return firsts.size(); }
  std::string_view token(std::size_t row, std::size_t column) const {
    const std::uint32_t* const at = starts + firsts[row] + column;
    return {text + at[0], at[1] - at[0] - 1};
  }
};

/// Cuts blocks into rows that have a token for each column. It passes over empty rows, comments
/// and repeated headers, and refuses any other line that is not a row.
class RowSplitter {
 public:
  /// If the rows are `passed_on`, a CSV line with an empty cell for each column is one too, and no
  /// checksum is kept.
  explicit RowSplitter(const Header& header, bool passed_on = false);

  void split(const Block& block, const std::function<void(Batch&)>& use);
  /// Of the rows so far, each with its offset. The sum over ranks does not depend on the split.
  std::uint64_t checksum() const { return checksum_; }

 private:
  bool split_plain(std::string_view lines, std::uint64_t offset);
  std::size_t split_with_care(std::string_view rest, std::size_t reach, std::uint64_t offset);
  bool may_be_other_than_row(std::size_t row);
  bool read_csv_row(std::string_view record);
  bool read_zeek_row(std::string_view record);
  bool read_arff_row(std::string_view record);
  void read_sparse_row(std::string_view pairs);
  std::uint64_t hash_row(std::string_view record, std::uint64_t offset) const;
  bool repeats_names(std::size_t first_token);
  void require_width();
  [[noreturn]] void refuse(std::string_view cause) const;

  const Header& header_;
  std::size_t width_;
  bool passed_on_;
  std::int64_t line_ = 0;
  std::uint64_t checksum_ = 0;
  Batch batch_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::string_view> tokens_;
  std::string copied_;
  std::string scratch_;
};

}  // namespace leanset::io
