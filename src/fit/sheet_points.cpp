#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "base/names.hpp"
#include "fit/collect.hpp"
#include "fit/points.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace {

constexpr double largest_size = 1e15;
/// Sizes times series.
constexpr std::size_t most_cells = 5'000'000;

struct Measurement {
  std::int64_t size;
  std::string series;
  double score;
  double train_count;
  double test_count;
};

std::size_t required_column(const Sheet& sheet, std::string_view name) {
  if (const auto column = find_name(sheet.names, name)) return *column;
  throw Error(fmt::format(
      "{} has no column '{}'. It is not an archive, so it must be a CSV file of points, with the "
      "columns size and score, and optionally series, train_count and test_count",
      sheet.input, name));
}

double read_count(const Sheet& sheet, const Sheet::Row& row, std::optional<std::size_t> column,
                  double most, std::string_view rule) {
  if (!column) return undefined;
  const double count = sheet.number(row, *column);
  if (count < 0 || count > most) sheet.refuse(row, *column, rule);
  return count;
}

std::vector<Measurement> read_measurements(const Sheet& sheet) {
  const std::size_t size_column = required_column(sheet, "size");
  const std::size_t score_column = required_column(sheet, "score");
  const auto series_column = find_name(sheet.names, "series");
  const auto train_column = find_name(sheet.names, "train_count");
  const auto test_column = find_name(sheet.names, "test_count");

  std::vector<Measurement> measurements;
  for (const Sheet::Row& row : sheet.rows) {
    const double size = sheet.number(row, size_column);
    if (size < 1 || size > largest_size || size != std::floor(size)) {
      sheet.refuse(row, size_column, "a whole number of training rows, from 1 to 10^15");
    }
    const double score = sheet.number(row, score_column);
    if (score < 0 || score > 1) sheet.refuse(row, score_column, "a score from 0 to 1");
    if (series_column && row.cells[*series_column].empty()) {
      sheet.refuse(row, *series_column, "a name");
    }
    measurements.push_back(
        {static_cast<std::int64_t>(size), series_column ? row.cells[*series_column] : "all", score,
         read_count(sheet, row, train_column, size, "a count of rows, from 0 to the size"),
         read_count(sheet, row, test_column, largest_size, "a count of rows")});
  }
  if (std::ranges::all_of(measurements, [](auto& one) { return std::isnan(one.score); })) {
    throw Error(fmt::format("{} has no row with a score", sheet.input));
  }
  return measurements;
}

/// The sum of a count over the classes that give it.
double all_classes(const Points& points, const Grid<double>& counts, std::size_t size) {
  double sum = 0;
  for (std::size_t series = 0; series < points.series.size(); ++series) {
    if (!is_average(points, series)) sum += std::fmax(counts(size, series), 0.0);
  }
  return sum;
}

/// A size whose training and test rows are all that the user has. The file tells that only if its
/// classes make up the whole sample at several sizes, and each was tested on all the other rows.
std::optional<std::size_t> size_with_all_rows(const Points& points) {
  const auto rows_at = [&](std::size_t size) {
    return points.sizes[size] + all_classes(points, points.test_count, size);
  };
  std::vector<std::size_t> whole;
  for (std::size_t size = 0; size < points.sizes.size(); ++size) {
    const double trained = all_classes(points, points.train_count, size);
    if (std::abs(trained - points.sizes[size]) < 0.5) whole.push_back(size);
  }
  const auto agrees = [&](std::size_t size) {
    return std::abs(rows_at(size) - rows_at(whole.back())) < 0.5;
  };
  if (whole.size() < 2 || !std::ranges::all_of(whole, agrees)) return std::nullopt;
  return whole.back();
}

/// Where the file cannot tell the rows that the user has, those of the largest size stand in.
void count_available(Points& points) {
  points.available.assign(points.series.size(), undefined);
  points.held_out.assign(points.series.size(), 0);
  const std::optional<std::size_t> whole = size_with_all_rows(points);
  points.knows_total = whole.has_value();
  points.total = points.sizes.back();
  if (whole) {
    const double tested = all_classes(points, points.test_count, *whole);
    points.total = std::llround(std::min(points.sizes[*whole] + tested, largest_size));
  }
  for (std::size_t series = 0; series < points.series.size(); ++series) {
    if (is_average(points, series)) continue;
    const std::vector<Point> known = points_up_to(points, series, points.total);
    if (whole) {
      points.available[series] =
          std::round(points.train_count(*whole, series) + points.test_count(*whole, series));
    } else if (!known.empty()) {
      const Point& last = known.back();
      points.available[series] = std::round(last.train_count * points.total / last.size);
      points.held_out[series] = std::round(std::fmax(last.test_count, 0.0));
    }
  }
}

}  // namespace

Points sheet_points(const Sheet& sheet) {
  const std::vector<Measurement> measurements = read_measurements(sheet);
  Points points{.classifier = "the model of " + sheet.input, .metric = "score"};
  // Series that differ only in letter case are one, as classes are.
  std::map<std::string, std::size_t> series_places;
  std::map<std::int64_t, std::size_t> size_places;
  for (const Measurement& one : measurements) {
    size_places[one.size] = 0;
    if (series_places.emplace(lower_case(one.series), points.series.size()).second) {
      points.series.push_back(one.series);
    }
  }
  for (auto& [size, place] : size_places) {
    place = points.sizes.size();
    points.sizes.push_back(size);
  }
  if (points.sizes.size() * points.series.size() > most_cells) {
    throw Error(fmt::format("{} has {} sizes and {} series, and the limit for their product is {}",
                            sheet.input, points.sizes.size(), points.series.size(), most_cells));
  }

  Grid<Repeats> repeats({points.sizes.size(), points.series.size()});
  for (const Measurement& one : measurements) {
    Repeats& cell = repeats(size_places[one.size], series_places[lower_case(one.series)]);
    cell.scores.push_back(one.score);
    cell.train_counts.push_back(one.train_count);
    cell.test_counts.push_back(one.test_count);
  }
  collect(repeats, points);
  count_available(points);
  points.confused_with.resize(points.series.size());
  return points;
}

}  // namespace leanset
