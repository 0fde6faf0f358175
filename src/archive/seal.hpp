#pragma once

#include <cstdint>
#include <string>

namespace leanset {

// HDF5 keeps no checksum of strings, and can crash on damaged ones. So a line after its last byte
// holds a checksum of the whole file. HDF5 ignores that line, and drops it if it edits the file.

void append_seal(const std::string& path);
/// False if the file has no seal.
bool seal_is_broken(const std::string& path);
/// Whether the seal's place after HDF5's own bytes holds something else, as when a crash has left
/// the end of the file zeroed.
bool seal_is_wiped(const std::string& path, std::uint64_t hdf5_length);

}  // namespace leanset
