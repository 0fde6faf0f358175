#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/source.hpp"
#include "io/text/blocks.hpp"
#include "io/text/header.hpp"

namespace leanset::io {

/// Cuts blocks into rows that have a token for each column. It passes over empty rows, comments,
/// repeated headers and footers, and refuses any other line that is not a row.
class RowSplitter {
 public:
  RowSplitter(const TextHeader& header, const SourceOptions& options);

  /// Returns the number of positions in the block (see Source::read_round). All ranks call it
  /// together, each with its block of the round.
  std::int64_t split(const Communicator& comm, const TextBlock& block, const BatchSink& use);
  /// Of the rows so far, each with its offset. The sum over ranks does not depend on the split.
  std::uint64_t checksum() const { return checksum_; }

 private:
  /// What the last line that tells was part of.
  enum class Section : std::uint8_t { unknown, rows, footer };
  struct Misfit {
    std::int64_t line;
    std::string cause;
  };

  void settle_section(const Communicator& comm);
  bool pass_over_footer();
  std::string wrong_width() const;
  bool split_plain(std::string_view lines, std::uint64_t offset);
  std::size_t split_records(std::string_view rest, std::size_t reach, std::uint64_t offset);
  void point_columns(const char* text, std::size_t count);
  bool may_be_other_than_row(const TextCells& row);
  bool read_csv_row(std::string_view record);
  bool read_zeek_row(std::string_view record);
  bool read_arff_row(std::string_view record);
  void read_sparse_row(std::string_view pairs);
  std::uint64_t hash_row(std::string_view record, std::uint64_t offset) const;
  bool repeats_names(std::size_t first_token);
  bool fit_width();
  void require_width();
  [[noreturn]] void refuse(std::string_view cause) const;

  const TextHeader& header_;
  std::size_t width_;
  std::size_t fewest_cells_;
  bool keeps_empty_rows_;
  bool is_stream_;
  bool has_split_ = false;
  /// In this block, and at the end of the last round.
  Section section_ = Section::unknown;
  Section earlier_section_ = Section::rows;
  /// A line at the start of this block that is no row. A footer may have begun on another rank.
  std::optional<Misfit> misfit_;
  std::uint32_t position_ = 0;
  std::int64_t line_ = 0;
  std::uint64_t checksum_ = 0;
  ColumnBatch batch_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::string_view> tokens_;
  std::string copied_;
  std::string scratch_;
};

}  // namespace leanset::io
