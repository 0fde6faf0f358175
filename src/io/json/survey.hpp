#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "io/json/line_parser.hpp"
#include "parallel/communicator.hpp"

namespace leanset::io {

/// Finds the columns of JSON lines, since a field may first appear on any line.
class JsonSurvey {
 public:
  /// The header may change from one table to the next.
  explicit JsonSurvey(const TextHeader& header) : parser_(header) {}

  /// Looks at no more than `most_rows` rows, and returns how many it found. `offset` orders the
  /// text among all the other texts, on every rank.
  std::int64_t add(std::string_view text, std::int64_t first_line, std::uint64_t offset,
                   std::int64_t most_rows = INT64_MAX);

  /// Of all ranks' rows, in the order that the lines give them. All ranks call it together.
  std::vector<Field> fields(const Communicator& comm) const;

 private:
  struct Sighting {
    /// Of the first line that has the key.
    std::uint64_t offset = 0;
    /// What its values have been, as a set of Shapes.
    unsigned shapes = 0;
  };

  JsonLineParser parser_;
  /// By key.
  std::vector<Sighting> sightings_ = {{}};
};

}  // namespace leanset::io
