#include "workflows/checkpoint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "archive/file.hpp"
#include "results/tree.hpp"

namespace leanset {
namespace {

/// By default work is saved within a second, unless saving would then take over 2% of the time.
double next_save(const Context& context, double seconds_to_save) {
  return seconds_now() + context.checkpoint_seconds.value_or(std::max(1.0, 50 * seconds_to_save));
}

}  // namespace

std::string run_key(std::string_view description) {
  return fmt::format("{:016x}", XXH3_64bits(description.data(), description.size()));
}

std::string describe(const LearnerIdentity& identity) {
  std::string text = fmt::format("{} version {}", identity.name, identity.version);
  for (const auto& [option, value] : identity.options) {
    text += fmt::format(" {}={}:{}", option, value.size(), value);
  }
  return text;
}

Checkpoint::Checkpoint(Job& job, std::string_view key, std::function<void(Results&)> add_parts)
    : job_(job),
      add_parts_(std::move(add_parts)),
      start_(seconds_now()),
      next_save_(next_save(job.context, 0)) {
  if (!job.comm.is_root() || job.context.archive.empty()) return;
  path_ = fmt::format("{}.{}.checkpoint", job.context.archive,
                      run_key(fmt::format("{} {}", version(), key)));
}

Results Checkpoint::load() const {
  if (!is_kept() || access(path_.c_str(), F_OK) != 0) return {};
  try {
    return leanset::load(path_);
  } catch (const Error& error) {
    job_.monitor.note("starting afresh, as the checkpoint is no use: " + error.unspelt_message());
    return {};
  }
}

void Checkpoint::save_if_due() {
  if (seconds_now() >= next_save_) save();
}

void Checkpoint::save() {
  if (!is_kept() || !has_unsaved_work_) return;
  const double start = seconds_now();
  Results results;
  results.provenance = job_.results.provenance;
  add_parts_(results);
  save_archive(Communicator(), to_tree(results), path_, true);
  has_unsaved_work_ = false;
  was_saved_ = true;
  next_save_ = next_save(job_.context, seconds_now() - start);
}

void Checkpoint::run(const std::function<void()>& work, const std::function<std::string()>& done) {
  try {
    work();
  } catch (const Stopped&) {
    if (!is_kept()) throw;
    save();
    throw Stopped(fmt::format("stopped with {} saved; the same command resumes", done()));
  } catch (const std::exception&) {
    save();
    throw;
  }
  // Work that took under a second is cheaper to repeat than to save.
  if (was_saved_ || seconds_now() - start_ > 1) save();
}

void Checkpoint::remove() const {
  if (is_kept()) unlink(path_.c_str());
}

}  // namespace leanset
