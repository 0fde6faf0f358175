#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "archive/results.hpp"
#include "io/cell_text.hpp"
#include "leanset/report.hpp"

namespace leanset {
namespace {

std::string csv_cell(const std::string& text) {
  return text.empty() ? text : cell_text(text, ExportFormat::csv);
}

std::string csv_cell(std::int64_t number) {
  return fmt::format("{}", number);
}

std::string csv_cell(double number) {
  return std::isnan(number) ? "" : fmt::format("{}", number);
}

std::string csv_cell(const Dataset& dataset, std::size_t at) {
  return std::visit(
      [&]<class Values>(const Values& grid) -> std::string {
        if constexpr (!std::is_same_v<Values, Bulk>) {
          if (at < grid.values.size()) return csv_cell(grid.values[at]);
        }
        return "";
      },
      dataset.values);
}

/// Archives need not agree on the columns: a row has empty cells in those that it lacks.
class TidyTable {
 public:
  void add_row() { rows_.emplace_back(); }

  void set(const std::string& column, std::string cell) {
    const std::size_t place = std::ranges::find(columns_, column) - columns_.begin();
    if (place == columns_.size()) columns_.push_back(column);
    rows_.back().resize(columns_.size());
    rows_.back()[place] = std::move(cell);
  }

  std::string text() {
    for (std::string& column : columns_) column = csv_cell(column);
    std::string lines = fmt::format("{}\n", fmt::join(columns_, ","));
    for (std::vector<std::string>& row : rows_) {
      row.resize(columns_.size());
      lines += fmt::format("{}\n", fmt::join(row, ","));
    }
    return lines;
  }

 private:
  std::vector<std::string> columns_;
  std::vector<std::vector<std::string>> rows_;
};

class Tidier {
 public:
  void add(const Group& archive) {
    archive_ = csv_cell(archive.name);
    add_group(archive, "");
  }

  std::vector<ReportFile> files() {
    std::vector<ReportFile> made;
    made.reserve(tables_.size());
    for (auto& [name, table] : tables_) made.push_back({name + ".csv", table.text()});
    return made;
  }

 private:
  TidyTable& add_row(std::string name) {
    // An archive from elsewhere does not get to choose a folder.
    const auto is_odd = [](unsigned char letter) { return !std::isalnum(letter) && letter != '_'; };
    std::ranges::replace_if(name, is_odd, '-');
    TidyTable& table = tables_[name];
    table.add_row();
    table.set("archive", archive_);
    return table;
  }

  void add_arrays(const Group& group, const std::string& path,
                  const std::vector<const Dataset*>& arrays) {
    const Dataset& first = *arrays.front();
    const std::string name = fmt::format("{}-by-{}", path, fmt::join(first.axes, "-")).substr(1);
    std::size_t cells = 1;
    for (const std::size_t extent : first.shape()) cells *= extent;
    for (std::size_t cell = 0; cell < cells; ++cell) {
      TidyTable& table = add_row(name);
      std::size_t stride = cells;
      for (std::size_t axis = 0; axis < first.axes.size(); ++axis) {
        stride /= first.shape()[axis];
        const std::size_t place = cell / stride % first.shape()[axis];
        const Dataset* labels = group.find_dataset(first.axes[axis]);
        table.set(first.axes[axis], labels ? csv_cell(*labels, place) : std::to_string(place));
      }
      for (const Dataset* array : arrays) table.set(array->name, csv_cell(*array, cell));
    }
  }

  void add_group(const Group& group, const std::string& path) {
    for (const Attribute& attribute : group.attributes) {
      TidyTable& table = add_row("attributes");
      table.set("group", csv_cell(path.empty() ? "/" : path));
      table.set("name", csv_cell(attribute.name));
      std::visit([&](const auto& value) { table.set("value", csv_cell(value)); }, attribute.value);
    }
    std::map<std::vector<std::string>, std::vector<const Dataset*>> by_axes;
    for (const Dataset& dataset : group.datasets) {
      const auto is_along_it = [&](const Dataset& other) {
        return &other != &dataset && std::ranges::count(other.axes, dataset.name) > 0;
      };
      if (std::holds_alternative<Bulk>(dataset.values)) continue;
      if (std::ranges::none_of(group.datasets, is_along_it)) {
        by_axes[dataset.axes].push_back(&dataset);
      }
    }
    for (const auto& [axes, arrays] : by_axes) add_arrays(group, path, arrays);
    for (const Group& inner : group.groups) add_group(inner, path + "/" + inner.name);
  }

  std::string archive_;
  std::map<std::string, TidyTable> tables_;
};

}  // namespace

std::vector<ReportFile> tidy_tables(std::span<const Results> runs) {
  std::vector<Group> archives;
  for (const Results& run : runs) archives.push_back(to_tree(run));
  Tidier tidier;
  for (const Group& archive : archives) tidier.add(archive);
  return tidier.files();
}

}  // namespace leanset
