#include "python/ranks.hpp"

#include <mpi.h>

#include <fstream>
#include <iterator>

#include "base/output_file.hpp"
#include "cli/launch.hpp"
#include "io/memory/memory_source.hpp"
#include "leanset/mpi.hpp"
#include "leanset/unlabelled.hpp"
#include "parallel/agreement.hpp"

namespace leanset::python {

bool is_launched() {
  if (cli::should_start_mpi()) return true;
  cli::refuse_lone_tasks();
  return false;
}

bool start_mpi() {
  int has_started = 0;
  int provided = 0;
  MPI_Initialized(&has_started);
  if (has_started == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  return has_started == 0;
}

void end_mpi() {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (has_ended == 0) MPI_Finalize();
}

int world_handle() {
  return MPI_Comm_c2f(MPI_COMM_WORLD);
}

std::shared_ptr<const Communicator> adopt_handle(int handle) {
  // A run has a thread of its own, as Python answers Ctrl-C only on its main one.
  int provided = 0;
  MPI_Query_thread(&provided);
  if (provided < MPI_THREAD_SERIALIZED) {
    throw UsageError("MPI must be started with the thread level 'serialized' or 'multiple'");
  }
  auto ranks = adopt_ranks(MPI_Comm_f2c(handle));
  return ranks->size() > 1 ? ranks : nullptr;
}

void require_same_columns(const Communicator& world, const Input& input, const std::string& name) {
  std::uint64_t checksum = 0;
  if (!input.columns.empty()) {
    const Communicator alone;
    const auto source = io::open_memory_source(alone, input.columns, {});
    source->next_table();
    while (source->read_round(std::nullopt, [](io::ColumnBatch&) {})) continue;
    checksum = source->checksum();
  }
  require_agreement(world, std::to_string(checksum), name);
}

Results results_for_all(const std::shared_ptr<const Communicator>& ranks, const Results* results,
                        const std::string& path) {
  const bool all_have_parts = ranks->sum(results != nullptr ? 1 : 0) == ranks->size();
  if (results != nullptr) save(*results, path, {.ranks = all_have_parts ? ranks : nullptr});
  std::ifstream saved(path, std::ios::binary);
  const std::vector<char> bytes =
      ranks->broadcast(std::vector<char>(std::istreambuf_iterator<char>(saved), {}));
  if (!ranks->is_root()) {
    OutputFile copy(path, false);
    copy.write({bytes.data(), bytes.size()});
    copy.commit();
  }
  Results shared = load(path);
  shared.path.clear();
  const auto* const predictions = results != nullptr ? results->find<RowPredictions>() : nullptr;
  if (predictions != nullptr) shared.add(*predictions);
  return shared;
}

}  // namespace leanset::python
