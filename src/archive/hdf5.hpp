#pragma once

#include <hdf5.h>

#include <cerrno>
#include <cstddef>
#include <system_error>
#include <utility>
#include <vector>

namespace leanset::hdf5 {

/// Throws a system_error if an HDF5 call failed. HDF5 leaves the cause of a failed write in errno,
/// and leaves errno alone for a cause of its own.
template <class Result>
Result check(Result result) {
  const int cause = std::exchange(errno, 0);
  if (result < 0) throw std::system_error(cause != 0 ? cause : EIO, std::generic_category());
  return result;
}

/// Owns an identifier of any kind.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  /// For objects that write as they close.
  void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_;
};

/// The properties with which to open a file. Call it before any other HDF5 function.
inline Handle file_access() {
  // HDF5's exit handler crashes on a file that could not be closed, as on a full disk.
  H5dont_atexit();
  check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr));
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V110));
  // An archive is never changed in place, and cluster file systems often refuse locks.
  check(H5Pset_file_locking(access, false, true));
  return access;
}

/// For each dataset that it converts, HDF5 clears two buffers: by default of a megabyte each.
inline Handle small_buffers() {
  Handle transfer(H5Pcreate(H5P_DATASET_XFER));
  check(H5Pset_buffer(transfer, 1 << 14, nullptr, nullptr));
  return transfer;
}

inline Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

inline Handle space_of(const std::vector<std::size_t>& shape) {
  const std::vector<hsize_t> extents(shape.begin(), shape.end());
  return Handle(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
}

/// A box of a dataset's values: where they are in memory, and in the file.
struct Selection {
  Selection(const std::vector<std::size_t>& shape, const std::vector<hsize_t>& start,
            const std::vector<hsize_t>& count)
      : memory(space_of({count.begin(), count.end()})), file(space_of(shape)) {
    check(H5Sselect_hyperslab(file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  }

  Handle memory;
  Handle file;
};

inline Selection select_rows(const std::vector<std::size_t>& shape, std::size_t first,
                             std::size_t rows) {
  std::vector<hsize_t> start(shape.size());
  std::vector<hsize_t> count(shape.begin(), shape.end());
  start.front() = first;
  count.front() = rows;
  return {shape, start, count};
}

}  // namespace leanset::hdf5
