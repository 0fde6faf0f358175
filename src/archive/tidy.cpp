#include "archive/tidy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "archive/file.hpp"
#include "archive/text_buffer.hpp"
#include "export/cell_text.hpp"

namespace leanset {
namespace {

/// A longer table of confusion matrices leaves out the rows that have only zeros.
constexpr std::size_t most_rows_with_zeros = 10'000'000;

std::string csv_cell(const std::string& text) {
  return text.empty() ? text : cell_text(text, ExportFormat::csv);
}

std::string csv_cell(std::int64_t number) {
  return fmt::to_string(number);
}

std::string csv_cell(double number) {
  return std::isnan(number) ? "" : fmt::to_string(number);
}

std::string csv_cell(const Dataset& dataset, std::size_t at) {
  return std::visit(
      [&]<class Values>(const Values& array) -> std::string {
        if constexpr (std::is_same_v<Values, ConfusionArray>) return csv_cell(array.at(at));
        if constexpr (requires { array.values; }) return csv_cell(array.values[at]);
        return "";
      },
      dataset.values);
}

using Cells = std::vector<std::string>;
using RowSink = std::function<void(const Cells& cells)>;

/// The rows that one group of one archive gives to a table. They are made when they are written.
struct TableSection {
  std::string archive;
  std::vector<std::string> columns;
  std::function<void(const RowSink&)> rows;
};

/// Archives need not agree on the columns: a row has empty cells in those that it lacks.
void write_table(const std::vector<TableSection>& sections, const TextSink& sink) {
  std::vector<std::string> columns{"archive"};
  const auto place_of = [&](const std::string& column) -> std::size_t {
    return std::ranges::find(columns, csv_cell(column)) - columns.begin();
  };
  for (const TableSection& section : sections) {
    for (const std::string& column : section.columns) {
      if (place_of(column) == columns.size()) columns.push_back(csv_cell(column));
    }
  }
  TextBuffer out(sink);
  out.add(fmt::format("{}\n", fmt::join(columns, ",")));
  for (const TableSection& section : sections) {
    std::vector<std::size_t> places(section.columns.size());
    std::ranges::transform(section.columns, places.begin(), place_of);
    std::vector<std::string_view> row(columns.size());
    row.front() = section.archive;
    section.rows([&](const Cells& cells) {
      for (std::size_t at = 0; at < cells.size(); ++at) row[places[at]] = cells[at];
      for (std::size_t at = 0; at < row.size(); ++at) {
        out.add(row[at]);
        out.add(at + 1 < row.size() ? "," : "\n");
      }
    });
  }
  out.flush();
}

void write_rows(const TidyTable& table, const RowSink& sink) {
  const std::vector<const Dataset*>& arrays = table.arrays;
  const std::vector<std::size_t>& shape = table.shape();
  std::vector<Cells> labels(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Dataset* scale = table.labels(axis);
    for (std::size_t at = 0; at < shape[axis]; ++at) {
      labels[axis].push_back(scale ? csv_cell(*scale, at) : std::to_string(at));
    }
  }
  Cells cells(shape.size() + arrays.size());
  table.for_each_row([&](std::size_t place) {
    for (std::size_t axis = shape.size(), rest = place; axis-- > 0; rest /= shape[axis]) {
      cells[axis] = labels[axis][rest % shape[axis]];
    }
    for (std::size_t at = 0; at < arrays.size(); ++at) {
      cells[shape.size() + at] = csv_cell(*arrays[at], place);
    }
    sink(cells);
  });
}

/// The arrays of a group that share their axes. Those that only label others' axes are left out.
auto arrays_by_axes(const Group& group) {
  std::map<std::vector<std::string>, std::vector<const Dataset*>> by_axes;
  for (const Dataset& dataset : group.datasets) {
    const auto is_along_it = [&](const Dataset& other) {
      return &other != &dataset && std::ranges::count(other.axes, dataset.name) > 0;
    };
    if (std::holds_alternative<Bulk>(dataset.values)) continue;
    if (std::ranges::none_of(group.datasets, is_along_it))
      by_axes[dataset.axes].push_back(&dataset);
  }
  return by_axes;
}

using Tables = std::map<std::string, std::vector<TableSection>>;

void add_sections(const Group& root, Tables& tables) {
  const std::string archive = csv_cell(root.name);
  for_each_group(root, [&](const std::string& path, const Group& group) {
    const auto attribute_rows = [&group, path](const RowSink& sink) {
      for (const auto& [name, value] : group.attributes) {
        sink({csv_cell(path), csv_cell(name),
              std::visit([](const auto& held) { return csv_cell(held); }, value)});
      }
    };
    tables["attributes"].push_back({archive, {"group", "name", "value"}, attribute_rows});
  });
  for (const TidyTable& table : tidy_tables_in(root)) {
    if (values_in(table.shape()) == 0) continue;
    std::vector<std::string> columns = table.axes();
    for (const Dataset* array : table.arrays) columns.push_back(array->name);
    tables[table.name].push_back(
        {archive, columns, [table](const RowSink& sink) { write_rows(table, sink); }});
  }
}

void visit_groups(const Group& group, const std::string& path,
                  const std::function<void(const std::string&, const Group&)>& use) {
  use(path.empty() ? "/" : path, group);
  for (const Group& inner : group.groups) visit_groups(inner, path + "/" + inner.name, use);
}

}  // namespace

const Dataset* TidyTable::labels(std::size_t axis) const {
  const Dataset* scale = group->find_dataset(axes()[axis]);
  return scale && scale->is_axis() ? scale : nullptr;
}

void TidyTable::for_each_row(const std::function<void(std::size_t place)>& use) const {
  const std::size_t values = values_in(shape());
  std::vector<const ConfusionArray*> confusions;
  for (const Dataset* array : arrays) {
    if (const auto* found = std::get_if<ConfusionArray>(&array->values))
      confusions.push_back(found);
  }
  if (values <= most_rows_with_zeros || confusions.size() < arrays.size()) {
    for (std::size_t place = 0; place < values; ++place) use(place);
    return;
  }
  const std::size_t classes = confusions.front()->classes();
  for (std::size_t matrix = 0; matrix < confusions.front()->matrices.size(); ++matrix) {
    std::vector<std::size_t> places;
    for (const ConfusionArray* array : confusions) {
      const std::ptrdiff_t earlier = std::ssize(places);
      for (const ConfusionCell& cell : array->matrices[matrix]) {
        places.push_back((matrix * classes + cell.actual) * classes + cell.predicted);
      }
      std::ranges::inplace_merge(places, places.begin() + earlier);
    }
    places.erase(std::ranges::unique(places).begin(), places.end());
    for (const std::size_t place : places) use(place);
  }
}

void for_each_group(const Group& root,
                    const std::function<void(const std::string& path, const Group& group)>& use) {
  visit_groups(root, "", use);
}

std::vector<TidyTable> tidy_tables_in(const Group& root) {
  std::vector<TidyTable> tables;
  for_each_group(root, [&](const std::string& path, const Group& group) {
    for (const auto& [axes, arrays] : arrays_by_axes(group)) {
      std::string name = fmt::format("{}-by-{}", path.substr(1), fmt::join(axes, "-"));
      // An archive from elsewhere does not get to choose a folder.
      const auto is_odd = [](unsigned char letter) {
        return !std::isalnum(letter) && letter != '_';
      };
      std::ranges::replace_if(name, is_odd, '-');
      tables.push_back({name, &group, arrays});
    }
  });
  return tables;
}

std::vector<ReportFile> tidy_tables(std::vector<Group> archives) {
  // The sections point into the trees, so each file keeps those alive.
  const auto trees = std::make_shared<const std::vector<Group>>(std::move(archives));
  Tables tables;
  for (const Group& root : *trees) add_sections(root, tables);
  std::vector<ReportFile> files;
  files.reserve(tables.size());
  for (auto& [name, sections] : tables) {
    files.push_back({name + ".csv", [trees, own = std::move(sections)](const TextSink& sink) {
                       write_table(own, sink);
                     }});
  }
  return files;
}

}  // namespace leanset
