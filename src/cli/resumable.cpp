#include "cli/resumable.hpp"

#include "cli/publish.hpp"

namespace leanset::cli {

Resumable::Resumable(const Context& context) : context_(context) {
  if (!context.common.archive.empty()) stop_.emplace(context.comm.is_root());
}

Results Resumable::resume(std::string_view key) {
  if (!keeps_checkpoints()) return {};
  return checkpoint_.emplace(context_.common.archive, key).load(context_.monitor);
}

void Resumable::save(Results so_far) const {
  if (!checkpoint_) return;
  sign(context_, so_far);
  checkpoint_->save(so_far);
}

void Resumable::finish() const {
  if (checkpoint_) checkpoint_->remove();
}

}  // namespace leanset::cli
