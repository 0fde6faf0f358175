#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <typeindex>
#include <utility>
#include <vector>

#include "leanset/context.hpp"

namespace leanset {

struct Provenance {
  std::string program_version;
  std::uint64_t seed = 0;
  /// MPI ranks, or threads.
  int ranks = 1;
  /// The context's description of the run. The program's is TOML that repeats it.
  std::string job;
  /// That of a later forecast from the run's curve, if there was one.
  std::string forecast_job;
};

/// What each phase of a run cost, over all ranks.
struct Timing {
  std::vector<std::string> phases;
  std::vector<double> seconds;            ///< of the slowest rank
  std::vector<double> busy_seconds;       ///< the most CPU time of any rank, waiting aside
  std::vector<double> imbalance;          ///< that, over the mean of the ranks
  std::vector<std::int64_t> peak_memory;  ///< the largest rank's so far, in bytes
  std::vector<std::int64_t> bytes_sent;   ///< by the rank that sent most
};

/// What a workflow found, as parts that are known by their types: `results.get<Curve>()`. Each
/// workflow's header lists its parts. An archive keeps them, and reports are made from them alone.
class Results {
 public:
  /// The archive that they were loaded from, if any.
  std::string path;
  Provenance provenance;

  /// Null if there is no such part.
  template <class Part>
  const Part* find() const {
    const auto found = parts_.find(typeid(Part));
    return found == parts_.end() ? nullptr : std::any_cast<Part>(&found->second);
  }
  template <class Part>
  const Part& get() const {
    if (const Part* part = find<Part>()) return *part;
    throw Error("the results have no such part");
  }
  /// It replaces any part of the same type.
  template <class Part>
  Part& add(Part part) {
    return parts_[typeid(Part)].emplace<Part>(std::move(part));
  }

 private:
  std::map<std::type_index, std::any> parts_;
};

/// Writes an HDF5 archive, whole or not at all. If the context has MPI ranks, they all call it.
void save(const Results& results, const std::string& path, const Context& context = {});

/// Refuses a newer format, a damaged file and HDF5 that is not an archive of leanset.
Results load(const std::string& path);

std::string_view version();

}  // namespace leanset
