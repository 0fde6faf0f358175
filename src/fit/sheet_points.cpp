#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "base/names.hpp"
#include "fit/collect.hpp"
#include "fit/points.hpp"
#include "leanset/error.hpp"
#include "roles/renaming.hpp"

namespace leanset {
namespace {

constexpr double largest_count = 1e15;
/// Sizes times series.
constexpr std::size_t most_cells = 5'000'000;

/// How a classifier's name starts if the file names no model, or several. The series of several
/// start with their model's name.
constexpr std::string_view unnamed_model = "the model of ";
constexpr std::string_view several_models = "the models of ";
constexpr std::string_view model_separator = ": ";

struct Measurement {
  std::int64_t size;
  std::string series;
  std::string model;
  double score;
  double standard_error;
  double train_count;
  double test_count;
};

std::size_t required_column(const Sheet& sheet, std::string_view name) {
  if (const auto column = find_name(sheet.names, name)) return *column;
  throw Error(fmt::format(
      "{} has no column '{}'. It is not an archive, so it must be a CSV file of points, with the "
      "columns size and score, and optionally series, model, standard_error, train_count and "
      "test_count",
      sheet.input, name));
}

std::optional<std::size_t> column_of(const Sheet& sheet,
                                     std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const auto column = find_name(sheet.names, name)) return column;
  }
  return std::nullopt;
}

double read_optional(const Sheet& sheet, const Sheet::Row& row, std::optional<std::size_t> column,
                     double most, std::string_view rule) {
  if (!column) return undefined;
  const double number = sheet.number(row, *column);
  if (number < 0 || number > most) sheet.refuse(row, *column, rule);
  return number;
}

std::vector<Measurement> read_measurements(const Sheet& sheet) {
  const std::size_t size_column = required_column(sheet, "size");
  const std::size_t score_column = required_column(sheet, "score");
  const auto series_column = find_name(sheet.names, "series");
  const auto model_column = column_of(sheet, {"model", "classifier", "learner"});
  const auto error_column =
      column_of(sheet, {"standard_error", "std_error", "stderr", "se", "sem"});
  const auto train_column = find_name(sheet.names, "train_count");
  const auto test_column = find_name(sheet.names, "test_count");

  std::vector<Measurement> measurements;
  for (const Sheet::Row& row : sheet.rows) {
    const double size = sheet.number(row, size_column);
    if (size < 1 || size > largest_count || size != std::floor(size)) {
      sheet.refuse(row, size_column, "a whole number of training rows, from 1 to 10^15");
    }
    const double score = sheet.number(row, score_column);
    if (score < 0 || score > 1) sheet.refuse(row, score_column, "a score from 0 to 1");
    if (series_column && row.cells[*series_column].empty()) {
      sheet.refuse(row, *series_column, "a name");
    }
    measurements.push_back(
        {static_cast<std::int64_t>(size), series_column ? row.cells[*series_column] : "",
         model_column ? row.cells[*model_column] : "", score,
         read_optional(sheet, row, error_column, 1, "a standard error from 0 to 1"),
         read_optional(sheet, row, train_column, size, "a count of rows, from 0 to the size"),
         read_optional(sheet, row, test_column, largest_count, "a count of rows")});
  }
  if (std::ranges::all_of(measurements, [](auto& one) { return std::isnan(one.score); })) {
    throw Error(fmt::format("{} has no row with a score", sheet.input));
  }
  return measurements;
}

/// Gives each measurement its series' full name, and returns what to call the classifier. A row
/// that names no model has that of the row before.
std::string name_series(std::vector<Measurement>& measurements, const std::string& input) {
  const auto first_named =
      std::ranges::find_if(measurements, [](auto& one) { return !one.model.empty(); });
  std::string model = first_named == measurements.end() ? "" : first_named->model;
  const std::string first = model;
  bool has_several = false;
  for (Measurement& one : measurements) {
    if (!one.model.empty()) model = one.model;
    one.model = model;
    has_several = has_several || lower_case(model) != lower_case(first);
  }
  for (Measurement& one : measurements) {
    if (has_several) {
      const bool adds_nothing = one.series.empty() || one.series == one.model;
      one.series =
          adds_nothing ? one.model : fmt::format("{}{}{}", one.model, model_separator, one.series);
    } else if (one.series.empty()) {
      one.series = "all";
    }
  }
  if (has_several) return std::string(several_models) + input;
  return first.empty() ? std::string(unnamed_model) + input : first;
}

/// Repeats that come with standard errors may yet differ by more than those allow.
void collect_standard_errors(const Grid<std::vector<double>>& variances, Points& points) {
  points.standard_error = Grid<double>(variances.shape, undefined);
  for (std::size_t cell = 0; cell < variances.values.size(); ++cell) {
    const double given = std::sqrt(defined_mean(variances.values[cell]));
    if (std::isnan(given)) continue;
    points.standard_error.values[cell] =
        std::fmax(given, points.deviation.values[cell]) / std::sqrt(points.repeats.values[cell]);
  }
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
    points.total = std::llround(std::min(points.sizes[*whole] + tested, largest_count));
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

// An archive keeps these names and no list of models, and `forecast` must work from any archive.
std::string_view model_of(const Points& points, std::size_t series) {
  if (points.classifier.starts_with(unnamed_model)) return {};
  if (!points.classifier.starts_with(several_models)) return points.classifier;
  const std::string_view name = points.series[series];
  return name.substr(0, name.find(model_separator));
}

Points sheet_points(const Sheet& sheet) {
  std::vector<Measurement> measurements = read_measurements(sheet);
  Points points{.classifier = name_series(measurements, sheet.input), .metric = "score"};
  // Series' names match as loosely as classes' do.
  std::map<std::string, std::size_t> series_places;
  std::map<std::int64_t, std::size_t> size_places;
  for (const Measurement& one : measurements) {
    size_places[one.size] = 0;
    if (series_places.emplace(roles::key_of(one.series), points.series.size()).second) {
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
  Grid<std::vector<double>> variances(repeats.shape);
  bool has_errors = false;
  for (const Measurement& one : measurements) {
    const std::size_t size = size_places[one.size];
    const std::size_t series = series_places[roles::key_of(one.series)];
    if (!std::isnan(one.score) && !std::isnan(one.standard_error)) {
      variances(size, series).push_back(one.standard_error * one.standard_error);
      has_errors = true;
    }
    Repeats& cell = repeats(size, series);
    cell.scores.push_back(one.score);
    cell.train_counts.push_back(one.train_count);
    cell.test_counts.push_back(one.test_count);
  }
  collect(repeats, points);
  if (has_errors) collect_standard_errors(variances, points);
  count_available(points);
  points.confused_with.resize(points.series.size());
  return points;
}

}  // namespace leanset
