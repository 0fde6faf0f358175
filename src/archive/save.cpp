#include <fmt/format.h>
#include <hdf5_hl.h>
#include <utf8.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "archive/chunks.hpp"
#include "archive/file.hpp"
#include "archive/format.hpp"
#include "archive/hdf5.hpp"
#include "archive/seal.hpp"
#include "base/output_file.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace {

using hdf5::check;
using hdf5::Handle;

/// Smaller arrays lie in their object's header, under its checksum.
constexpr std::size_t most_compact_values = 1024;

/// Without timestamps, equal results give equal files.
Handle creation_properties(hid_t kind) {
  Handle properties(H5Pcreate(kind));
  check(H5Pset_obj_track_times(properties, false));
  if (kind != H5P_DATASET_CREATE) {
    constexpr unsigned in_order = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;
    check(H5Pset_link_creation_order(properties, in_order));
    check(H5Pset_attr_creation_order(properties, in_order));
  }
  return properties;
}

/// A file's name may be any bytes, but readers rely on the archive's text being UTF-8.
std::string valid_text(const std::string& text) {
  return utf8::replace_invalid(text);
}

void write_attribute(hid_t object, const Attribute& attribute) {
  const auto write = [&](hid_t type, const void* value) {
    const Handle space(H5Screate(H5S_SCALAR));
    const Handle made(
        H5Acreate2(object, attribute.name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
    check(H5Awrite(made, type, value));
  };
  if (const auto* text = std::get_if<std::string>(&attribute.value)) {
    const std::string valid = valid_text(*text);
    const char* characters = valid.c_str();
    write(hdf5::text_type(), static_cast<const void*>(&characters));
  } else if (const auto* number = std::get_if<double>(&attribute.value)) {
    write(H5T_NATIVE_DOUBLE, number);
  } else {
    write(H5T_NATIVE_INT64, &std::get<std::int64_t>(attribute.value));
  }
}

Handle create_dataset(hid_t group, const Dataset& dataset, hid_t type) {
  const std::vector<std::size_t>& shape = dataset.shape();
  const std::size_t values = values_in(shape);
  const Handle properties = creation_properties(H5P_DATASET_CREATE);
  if (values > most_compact_values && H5Tget_class(type) != H5T_STRING) {
    set_compression(properties, shape);
  } else if (values > 0 && values <= most_compact_values) {
    check(H5Pset_layout(properties, H5D_COMPACT));
  }
  return Handle(H5Dcreate2(group, dataset.name.c_str(), type, hdf5::space_of(shape), H5P_DEFAULT,
                           properties, H5P_DEFAULT));
}

Handle write_whole(hid_t group, const Dataset& dataset, hid_t type, const auto& values) {
  Handle made = create_dataset(group, dataset, type);
  if (!values.empty()) {
    check(H5Dwrite(made, type, H5S_ALL, H5S_ALL, hdf5::small_buffers(),
                   static_cast<const void*>(values.data())));
  }
  return made;
}

Handle write_values(hid_t group, const Dataset& dataset, const Grid<std::int64_t>& grid) {
  return write_whole(group, dataset, H5T_NATIVE_INT64, grid.values);
}

Handle write_values(hid_t group, const Dataset& dataset, const Grid<double>& grid) {
  return write_whole(group, dataset, H5T_NATIVE_DOUBLE, grid.values);
}

Handle write_values(hid_t group, const Dataset& dataset, const Grid<std::string>& grid) {
  std::vector<std::string> valid(grid.values.size());
  std::vector<const char*> texts(valid.size());
  for (std::size_t at = 0; at < valid.size(); ++at) {
    valid[at] = valid_text(grid.values[at]);
    texts[at] = valid[at].c_str();
  }
  return write_whole(group, dataset, hdf5::text_type(), texts);
}

Handle write_values(hid_t group, const Dataset& dataset, const ConfusionArray& array) {
  if (values_in(array.shape) <= most_compact_values) {
    return write_values(group, dataset, array.dense());
  }
  Handle made = create_dataset(group, dataset, H5T_NATIVE_INT64);
  write_confusions(made, array);
  return made;
}

hid_t narrowest_type(const Bulk& bulk) {
  const auto fits = [&]<class T>(T) {
    return std::in_range<T>(bulk.lowest) && std::in_range<T>(bulk.highest);
  };
  if (fits(std::int8_t{})) return H5T_NATIVE_INT8;
  if (fits(std::int16_t{})) return H5T_NATIVE_INT16;
  if (fits(std::int32_t{})) return H5T_NATIVE_INT32;
  return H5T_NATIVE_INT64;
}

Handle write_values(hid_t group, const Dataset& dataset, const Bulk& bulk) {
  Handle made = create_dataset(group, dataset, narrowest_type(bulk));
  write_attribute(made, {bulk_mark, std::int64_t{1}});
  std::size_t first = 0;
  bulk.read([&](std::span<const std::int64_t> values) {
    if (values.empty()) return;
    const std::size_t rows = values.size() / values_in(std::span(bulk.shape).subspan(1));
    const hdf5::Selection selection = hdf5::select_rows(bulk.shape, first, rows);
    check(H5Dwrite(made, H5T_NATIVE_INT64, selection.memory, selection.file, H5P_DEFAULT,
                   values.data()));
    first += rows;
  });
  return made;
}

Dataset numbered_axis(const std::string& name, std::size_t length) {
  const auto read = [length](const Bulk::Sink& sink) {
    for (std::size_t first = 0; first < length; first += Bulk::values_in_piece) {
      std::vector<std::int64_t> numbers(std::min(Bulk::values_in_piece, length - first));
      std::iota(numbers.begin(), numbers.end(), first);
      sink(numbers);
    }
  };
  return {name, {name}, Bulk{{length}, 0, static_cast<std::int64_t>(length), read}};
}

void write_datasets(hid_t group, const std::vector<Dataset>& datasets) {
  std::map<std::string, Handle> written;
  const auto write = [&](const Dataset& dataset) {
    Handle made = std::visit(
        [&](const auto& values) { return write_values(group, dataset, values); }, dataset.values);
    for (unsigned axis = 0; axis < dataset.axes.size(); ++axis) {
      check(H5DSset_label(made, axis, dataset.axes[axis].c_str()));
    }
    if (dataset.is_axis()) check(H5DSset_scale(made, dataset.name.c_str()));
    written.emplace(dataset.name, std::move(made));
  };
  for (const Dataset& dataset : datasets) write(dataset);
  for (const Dataset& dataset : datasets) {
    for (unsigned axis = 0; axis < dataset.axes.size() && !dataset.is_axis(); ++axis) {
      const std::string& name = dataset.axes[axis];
      if (!written.contains(name)) write(numbered_axis(name, dataset.shape()[axis]));
      check(H5DSattach_scale(written.at(dataset.name), written.at(name), axis));
    }
  }
  for (auto& [name, dataset] : written) dataset.close();
}

void write_group(hid_t place, const Group& group) {
  for (const Attribute& attribute : group.attributes) write_attribute(place, attribute);
  write_datasets(place, group.datasets);
  for (const Group& inner : group.groups) {
    const Handle made(H5Gcreate2(place, inner.name.c_str(), H5P_DEFAULT,
                                 creation_properties(H5P_GROUP_CREATE), H5P_DEFAULT));
    write_group(made, inner);
  }
}

/// The other ranks' side of `write_group`.
void send_bulk(const Group& group) {
  for (const Dataset& dataset : group.datasets) {
    if (const auto* bulk = std::get_if<Bulk>(&dataset.values)) bulk->read([](auto) {});
  }
  for (const Group& inner : group.groups) send_bulk(inner);
}

}  // namespace

void save_archive(const Communicator& comm, const Group& root, const std::string& path,
                  bool overwrite) {
  if (!comm.is_root()) return send_bulk(root);
  OutputFile output(path, overwrite);
  try {
    const Handle access = hdf5::file_access();
    Handle file(H5Fcreate(output.temporary_path().c_str(), H5F_ACC_TRUNC,
                          creation_properties(H5P_FILE_CREATE), access));
    write_attribute(file, {format_version_name, format_version});
    write_group(file, root);
    file.close();
    append_seal(output.temporary_path());
  } catch (const std::system_error& failure) {
    throw Error(fmt::format("cannot write {}: {}", path, failure.code().message()));
  }
  output.commit();
}

}  // namespace leanset
