#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "archive/axes.hpp"
#include "archive/group.hpp"

namespace leanset {

/// A place in an archive, to which a result's members are stored or from which they are loaded.
/// Each result has one function that names its members, and serves both ways:
///
///     void lay_out(const ArchiveLayout& group, DataSummary& data) {
///       group.attribute("rows", data.rows);
///       group.axis(axis::classes, data.classes);
///       group.counts("class_counts", axis::classes, data.class_counts);
///     }
///
/// Values are integers, bools, doubles or strings. The arrays of a group must agree on the length
/// of an axis, and no array may have one axis twice.
class ArchiveLayout {
 public:
  using Axes = std::vector<std::string>;
  using Words = std::span<const std::string_view>;

  static ArchiveLayout to(Group& root) { return {root, &root}; }
  static ArchiveLayout from(const Group& root) { return {root, nullptr}; }

  bool storing() const { return target_ != nullptr; }
  ArchiveLayout group(std::string_view name) const;
  /// Guards an optional group: `stored` if storing, else whether this group is there.
  bool exists(bool stored) const;
  /// The same for an attribute or array of this group.
  bool has(std::string_view name, bool stored) const;

  template <class T>
  void attribute(std::string_view name, T& value) const {
    if (storing()) return put(name, static_cast<Stored<T>>(value));
    value = static_cast<T>(std::get<Stored<T>>(get(name, Attribute::Value(Stored<T>()))));
  }
  template <class T>
  void attribute(std::string_view name, std::optional<T>& value) const {
    if (has(name, value.has_value())) attribute(name, value ? *value : value.emplace());
  }

  /// An enumeration or a bool, as text: `words` has one for each of its values, in order.
  template <class Enum>
  void attribute(std::string_view name, Enum& value, Words words) const {
    std::string text(words[static_cast<std::size_t>(value)]);
    attribute(name, text);
    if (!storing()) value = static_cast<Enum>(place_of(text, words, name));
  }

  /// The labels of the axis of this name.
  template <class T>
  void axis(std::string_view name, std::vector<T>& labels) const {
    array(name, {std::string(name)}, labels);
  }

  template <class T>
  void array(std::string_view name, const Axes& axes, Grid<T>& grid) const {
    if (storing()) return put(name, axes, convert<Stored<T>>(grid));
    grid = convert<T>(std::get<Grid<Stored<T>>>(get(name, axes, Grid<Stored<T>>())));
  }
  template <class T>
  void array(std::string_view name, const Axes& axes, std::vector<T>& values) const {
    Grid<T> grid;
    grid.shape = {values.size()};
    grid.values = values;
    array(name, axes, grid);
    if (!storing()) values = std::move(grid.values);
  }
  void array(std::string_view name, const Axes& axes, Bulk& bulk) const;

  /// Confusion matrices of so many classes. The last of the `axes` is `axis::predicted`, and the
  /// one before it the actual class. A dense grid has those two axes, and a sparse one has not.
  void confusions(std::string_view name, const Axes& axes, std::size_t classes,
                  Grid<SparseConfusion>& matrices) const;
  void confusions(std::string_view name, const Axes& axes, std::size_t classes,
                  Grid<Weight>& matrices) const;

  /// One member of each record, as an array. With `name` equal to `along`, it labels the axis.
  template <class Record, class T>
  void column(std::string_view name, std::string_view along, std::vector<Record>& records,
              T Record::* member) const {
    std::vector<T> values;
    values.reserve(records.size());
    for (const Record& record : records) values.push_back(record.*member);
    array(name, {std::string(along)}, values);
    if (storing()) return;
    records.resize(values.size());
    for (std::size_t at = 0; at < values.size(); ++at) records[at].*member = values[at];
  }
  /// An enumeration, as text.
  template <class Record, class Enum>
  void column(std::string_view name, std::string_view along, std::vector<Record>& records,
              Enum Record::* member, Words words) const {
    std::vector<std::string> texts;
    texts.reserve(records.size());
    for (const Record& record : records) {
      texts.emplace_back(words[static_cast<std::size_t>(record.*member)]);
    }
    array(name, {std::string(along)}, texts);
    if (storing()) return;
    records.resize(texts.size());
    for (std::size_t at = 0; at < texts.size(); ++at) {
      records[at].*member = static_cast<Enum>(place_of(texts[at], words, name));
    }
  }

  /// Stores `make()`, a vector or Grid that follows from the rest. Loading skips it.
  void derived(std::string_view name, const Axes& axes, auto make) const {
    if (!storing()) return;
    auto values = make();
    array(name, axes, values);
  }
  void derived_axis(std::string_view name, auto make) const {
    derived(name, {std::string(name)}, make);
  }
  void derived_attribute(std::string_view name, auto make) const {
    if (!storing()) return;
    auto value = make();
    attribute(name, value);
  }

  /// A subgroup for each part, named by a member of it (a classifier or a model, never users'
  /// text) and filled by `lay_out_part(subgroup, part)`.
  template <class Part>
  void groups(std::vector<Part>& parts, std::string Part::* name, auto lay_out_part) const {
    if (!storing()) {
      parts.clear();
      for (const Group& found : here().groups) parts.emplace_back().*name = found.name;
    }
    for (Part& part : parts) lay_out_part(group(part.*name), part);
  }

  /// While loading, refuses the archive unless `holds`: for what indexing will rely on. The
  /// message names this group, or a member of it.
  void require(bool holds, std::string_view name = {}) const;
  /// The same, unless `count_of` the items are counts: none is negative, and their sum fits.
  void require_counts(std::string_view name, const auto& items, auto count_of) const {
    if (storing()) return;
    std::int64_t room = INT64_MAX;
    for (const auto& item : items) {
      const std::int64_t count = std::invoke(count_of, item);
      require(count >= 0 && count <= room, name);
      room -= count;
    }
  }
  /// An array of counts along one axis.
  void counts(std::string_view name, std::string_view along, std::vector<Weight>& values) const;

 private:
  template <class T>
  using Stored =
      std::conditional_t<std::is_same_v<T, std::string>, std::string,
                         std::conditional_t<std::is_floating_point_v<T>, double, std::int64_t>>;

  template <class To, class From>
  static Grid<To> convert(const Grid<From>& from) {
    Grid<To> to;
    to.shape = from.shape;
    to.values.assign(from.values.begin(), from.values.end());
    return to;
  }

  ArchiveLayout(const Group& root, Group* target) : root_(&root), target_(target) {}

  const Group* find_here() const;
  const Group& here() const;
  Group& made_here() const;
  std::string path_of(std::string_view name) const;
  [[noreturn]] void refuse_missing(std::string_view name) const;
  void put(std::string_view name, Attribute::Value value) const;
  void put(std::string_view name, const Axes& axes, Dataset::Values values) const;
  const Attribute::Value& get(std::string_view name, const Attribute::Value& like) const;
  const Dataset::Values& get(std::string_view name, const Axes& axes,
                             const Dataset::Values& like) const;
  const ConfusionArray& get_confusions(std::string_view name, const Axes& axes,
                                       std::size_t classes) const;
  std::size_t place_of(std::string_view text, Words words, std::string_view name) const;

  const Group* root_;
  Group* target_;
  std::vector<std::string> path_;
};

}  // namespace leanset
