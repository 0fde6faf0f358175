#include "cli/resumable_curve.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "leanset/archive/curve.hpp"

namespace leanset::cli {

ResumableCurve::ResumableCurve(Context& context, double checkpoint_seconds)
    : context_(context), checkpoint_seconds_(checkpoint_seconds) {
  if (!context.common.archive.empty()) stop_.emplace(context.comm.is_root());
}

bool ResumableCurve::measure(const Pool& pool, const CurveOptions& options, Curve& curve) {
  if (stop_ && context_.comm.is_root()) resume(curve);
  last_saved_ = seconds_now();
  const auto measured = [&](double done) {
    context_.monitor.progress("trials", done);
    if (seconds_now() - last_saved_ >= checkpoint_seconds_) save(curve);
  };
  const auto should_stop = [&] { return stop_ && stop_->received(); };
  if (measure_curve(context_.comm, pool, options, curve, {measured, should_stop})) return true;

  save(curve);
  context_.monitor.note(fmt::format("stopped with {} of {} trials saved; the same command resumes",
                                    count_measured_trials(curve),
                                    curve.sizes.size() * curve.repeats()));
  return false;
}

void ResumableCurve::finish() const {
  if (checkpoint_) checkpoint_->remove();
}

void ResumableCurve::resume(Curve& curve) {
  checkpoint_.emplace(context_.common.archive,
                      fmt::format("{} {} {}", curve.trials_key, curve.sizes, curve.repeats()));
  const std::optional<Group> saved = checkpoint_->load(context_.monitor);
  if (!saved) return;
  const Curve earlier = load<Curve>(*saved);
  if (earlier.trials_key != curve.trials_key) return;
  adopt_trials(curve, earlier);
  context_.monitor.note(fmt::format("resuming from {}, with {} of {} trials done",
                                    checkpoint_->path(), count_measured_trials(curve),
                                    curve.sizes.size() * curve.repeats()));
}

void ResumableCurve::save(const Curve& curve) {
  if (!checkpoint_) return;
  Group results;
  store(results, curve);
  checkpoint_->save(results);
  last_saved_ = seconds_now();
}

}  // namespace leanset::cli
