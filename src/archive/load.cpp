#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <memory>
#include <optional>

#include "archive/axes.hpp"
#include "archive/chunks.hpp"
#include "archive/file.hpp"
#include "archive/format.hpp"
#include "archive/hdf5.hpp"
#include "archive/seal.hpp"
#include "curve/curve.hpp"
#include "leanset/error.hpp"

// Objects of kinds that we never write, which a user may have added, are passed over.

namespace leanset {
namespace {

using hdf5::check;
using hdf5::Handle;

/// Links can form a cycle. Our own groups nest far less than this.
constexpr int deepest_group = 8;

[[noreturn]] void refuse_damaged(const std::string& path) {
  throw Error(fmt::format("{} is damaged or cut short; copy it again, or repeat its run", path));
}

std::vector<std::size_t> shape_of(hid_t space) {
  std::vector<hsize_t> extents(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  return {extents.begin(), extents.end()};
}

/// `read(memory type, buffer)` reads all of an attribute or a dataset.
std::optional<Dataset::Values> read_values(hid_t type, hid_t space, auto read) {
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return std::nullopt;
  const auto read_grid = [&]<class T>(T, hid_t memory_type) {
    Grid<T> grid(shape_of(space));
    if (!grid.values.empty()) check(read(memory_type, static_cast<void*>(grid.values.data())));
    return grid;
  };
  if (H5Tget_class(type) == H5T_INTEGER) return read_grid(std::int64_t{}, H5T_NATIVE_INT64);
  if (H5Tget_class(type) == H5T_FLOAT) return read_grid(double{}, H5T_NATIVE_DOUBLE);
  if (check(H5Tis_variable_str(type)) == 0) return std::nullopt;

  const Grid<char*> pointers = read_grid(static_cast<char*>(nullptr), type);
  Grid<std::string> texts(pointers.shape);
  for (std::size_t at = 0; at < texts.values.size(); ++at) {
    if (pointers.values[at] != nullptr) texts.values[at] = pointers.values[at];
    H5free_memory(pointers.values[at]);
  }
  return texts;
}

std::optional<Dataset::Values> read_attribute_values(hid_t object, const char* name) {
  if (check(H5Aexists(object, name)) == 0) return std::nullopt;
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  return read_values(Handle(H5Aget_type(attribute)), Handle(H5Aget_space(attribute)),
                     [&](hid_t type, void* buffer) { return H5Aread(attribute, type, buffer); });
}

std::optional<Attribute::Value> read_attribute(hid_t object, const char* name) {
  const std::optional<Dataset::Values> values = read_attribute_values(object, name);
  if (!values) return std::nullopt;
  return std::visit(
      []<class Values>(const Values& grid) -> std::optional<Attribute::Value> {
        if constexpr (requires { grid.values; }) {
          if (grid.shape.empty()) return grid.values.front();
        }
        return std::nullopt;
      },
      *values);
}

/// It keeps the dataset open, so it reads this file even if another takes its name.
Bulk bulk_on_disk(Handle dataset, const std::string& path) {
  Bulk bulk{.shape = shape_of(Handle(H5Dget_space(dataset)))};
  const std::size_t bytes =
      std::clamp<std::size_t>(H5Tget_size(Handle(H5Dget_type(dataset))), 1, 8);
  bulk.highest = INT64_MAX >> (64 - 8 * bytes);
  bulk.lowest = -bulk.highest - 1;
  bulk.read = [open = std::make_shared<Handle>(std::move(dataset)), shape = bulk.shape,
               path](const Bulk::Sink& sink) {
    const std::size_t row = values_in(std::span(shape).subspan(1));
    if (row == 0) return;
    const std::size_t step = std::max<std::size_t>(1, Bulk::values_in_piece / row);
    for (std::size_t first = 0; first < shape.front(); first += step) {
      const std::size_t rows = std::min(step, shape.front() - first);
      const hdf5::Selection selection = hdf5::select_rows(shape, first, rows);
      std::vector<std::int64_t> piece(rows * row);
      if (H5Dread(*open, H5T_NATIVE_INT64, selection.memory, selection.file, H5P_DEFAULT,
                  piece.data()) < 0) {
        refuse_damaged(path);
      }
      sink(piece);
    }
  };
  return bulk;
}

bool holds_confusions(hid_t dataset, const std::vector<std::string>& axes,
                      const std::vector<std::size_t>& shape) {
  return axes.size() >= 2 && axes.back() == axis::predicted && shape.back() == shape.rbegin()[1] &&
         std::ranges::min(shape) > 0 && H5Tget_class(Handle(H5Dget_type(dataset))) == H5T_INTEGER;
}

void add_dataset(Handle place, const std::string& name, const std::string& path, Group& group) {
  const auto labels = read_attribute_values(place, "DIMENSION_LABELS");
  const auto* axes = labels ? std::get_if<Grid<std::string>>(&*labels) : nullptr;
  const Handle space(H5Dget_space(place));
  if (axes == nullptr || axes->values.empty() || axes->values.size() != shape_of(space).size()) {
    return;
  }
  Dataset dataset{name, axes->values, {}};
  if (check(H5Aexists(place, bulk_mark)) > 0) {
    if (dataset.is_axis()) return;  // It only numbers the axis.
    dataset.values = bulk_on_disk(std::move(place), path);
  } else if (const auto shape = shape_of(space); holds_confusions(place, dataset.axes, shape)) {
    double cells = 1;
    for (const std::size_t extent : shape) cells *= static_cast<double>(extent);
    if (cells > most_confusion_cells) refuse_damaged(path);
    dataset.values = read_confusions(place, shape);
  } else {
    auto values = read_values(Handle(H5Dget_type(place)), space, [&](hid_t type, void* buffer) {
      return H5Dread(place, type, H5S_ALL, H5S_ALL, hdf5::small_buffers(), buffer);
    });
    if (!values) return;
    dataset.values = std::move(*values);
  }
  group.datasets.push_back(std::move(dataset));
}

herr_t add_name(void* names, const char* name) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

Group read_group(hid_t place, const std::string& name, const std::string& path, int depth) {
  if (depth > deepest_group) refuse_damaged(path);
  unsigned tracked = 0;
  check(H5Pget_link_creation_order(Handle(H5Gget_create_plist(place)), &tracked));
  const H5_index_t order = tracked != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME;
  Group group{.name = name};

  std::vector<std::string> names;
  const auto on_attribute = [](hid_t, const char* found, const H5A_info_t*, void* list) {
    return add_name(list, found);
  };
  check(H5Aiterate2(place, order, H5_ITER_INC, nullptr, on_attribute, &names));
  for (const std::string& member : names) {
    if (depth == 0 && member == format_version_name) continue;
    if (auto value = read_attribute(place, member.c_str())) {
      group.attributes.push_back({member, std::move(*value)});
    }
  }

  names.clear();
  const auto on_link = [](hid_t, const char* found, const H5L_info_t* link, void* list) {
    return link->type == H5L_TYPE_HARD ? add_name(list, found) : 0;
  };
  check(H5Literate(place, order, H5_ITER_INC, nullptr, on_link, &names));
  for (const std::string& member : names) {
    Handle object(H5Oopen(place, member.c_str(), H5P_DEFAULT));
    if (H5Iget_type(object) == H5I_GROUP) {
      group.groups.push_back(read_group(object, member, path, depth + 1));
    } else if (H5Iget_type(object) == H5I_DATASET) {
      add_dataset(std::move(object), member, path, group);
    }
  }
  return group;
}

void check_format(hid_t root, const std::string& path) {
  const auto found = read_attribute(root, format_version_name);
  const auto* version = found ? std::get_if<std::int64_t>(&*found) : nullptr;
  if (version == nullptr || *version < 1) {
    throw Error(fmt::format("{} is an HDF5 file, but not a leanset archive", path));
  }
  if (*version > format_version) {
    throw Error(
        fmt::format("{} has archive format {}, and this leanset reads up to format {}; "
                    "it needs a newer version",
                    path, *version, format_version));
  }
}

}  // namespace

bool is_hdf5(const std::string& path) {
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  std::string start(signature.size(), '\0');
  // Seeking fails on a pipe, whose bytes must be left for their reader.
  std::ifstream(path, std::ios::binary).seekg(0).read(start.data(), std::ssize(start));
  return start == signature;
}

Group load_archive(const std::string& path) {
  if (!std::ifstream(path)) {
    throw Error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  }
  if (!is_hdf5(path)) throw Error(fmt::format("{} is not a leanset archive (not HDF5)", path));
  if (seal_is_broken(path)) refuse_damaged(path);
  try {
    const Handle access = hdf5::file_access();
    const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
    haddr_t length = 0;
    if (H5Fget_eoa(file, &length) < 0 || seal_is_wiped(path, length)) refuse_damaged(path);
    const Handle root(H5Gopen2(file, "/", H5P_DEFAULT));
    check_format(root, path);
    return read_group(root, path, path, 0);
  } catch (const std::system_error&) {
    refuse_damaged(path);
  }
}

}  // namespace leanset
