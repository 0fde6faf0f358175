#pragma once

#include <string>
#include <vector>

#include "archive/group.hpp"
#include "leanset/report.hpp"
#include "parallel/communicator.hpp"

namespace leanset {

/// Writes the root rank's tree as HDF5, whole or not at all. If the tree has a Bulk that is spread
/// over ranks, they all call this; the others' trees need hold nothing else.
void save_archive(const Communicator& comm, const Group& root, const std::string& path,
                  bool overwrite);

/// Refuses a newer format, a damaged file and HDF5 that is not ours. A Bulk stays on disk.
Group load_archive(const std::string& path);

/// Whether the file starts as HDF5 does.
bool is_hdf5(const std::string& path);

/// Groups are objects, arrays are nested lists, and an undefined number is null.
void write_json(const Group& root, const TextSink& sink);

/// As the public `tidy_tables`, of the trees of some archives.
std::vector<ReportFile> tidy_tables(std::vector<Group> archives);

}  // namespace leanset
