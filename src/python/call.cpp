// One call of a command from Python. It runs without the GIL, and never calls back but for an
// estimator: Python's main thread fetches its messages, and asks it to stop.

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/option_name.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options/job_file.hpp"
#include "parallel/agreement.hpp"
#include "parallel/ranks.hpp"
#include "python/bindings.hpp"
#include "python/cells/distinct_cells.hpp"
#include "python/ranks.hpp"

namespace leanset::python {
namespace {

/// Text that some threads write and another takes.
class TextQueue {
 public:
  void write(std::string_view text) {
    const std::lock_guard lock(mutex_);
    text_ += text;
  }
  std::string take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(text_, {});
  }

 private:
  std::mutex mutex_;
  std::string text_;
};

class Call {
 public:
  /// `comm` is the handle of an MPI communicator, whose ranks all make the call.
  Call(const std::string& name, std::optional<int> comm) {
    for (auto& command : cli::all_commands()) {
      if (command->about().name == name) command_ = std::move(command);
    }
    if (!command_) throw py::key_error(name);
    options_ = command_->all_options(common_);
    for (cli::Option& option : options_) option.keyword = option_name(option.key());
    common_.returns_rows = true;
    common_.printer = [this](std::string_view text) { printed_.write(text); };
    common_.context.spelling = spelling;
    common_.context.should_stop = [this] { return stopping_.load(); };
    if (comm) ranks_ = without_gil([&] { return adopt_handle(*comm); });
  }

  /// As on a command line, where commas separate the items of a list.
  void set_text(const std::string& keyword, const std::string& text) {
    set_items(keyword, cli::split_items(find(keyword), text));
  }
  void set_items(const std::string& keyword, const std::vector<std::string>& items) {
    settings_[find(keyword).key()] = items;
  }
  void set_rows(const std::string& keyword, const Input& input) {
    std::get<Input*>(find(keyword).target)->columns = input.columns;
    set_items(keyword, input.files);
  }
  /// The estimator's name becomes one of the option's choices.
  void add_estimator(const std::string& keyword, const py::object& estimator) {
    const LearnerPtr learner = make_estimator_learner(estimator, /*on_threads=*/!ranks_);
    cli::Rules& rules = find(keyword).rules;
    rules.own_learners->emplace(rules.choices.emplace_back(learner->identity().name), learner);
    estimators_ += learner->identity().options.at("estimator");
  }

  /// Makes `apply` export only the distinct cells of each column.
  void export_distinct_cells() {
    common_.export_filter = [this](const Table& piece) { return exported_.add(piece); };
  }
  py::list take_exported_places() {
    py::list columns;
    for (auto& places : exported_.take_places()) columns.append(to_numpy(std::move(places)));
    return columns;
  }

  /// Checks the options. Returns whether the run will keep a checkpoint.
  bool complete() {
    cli::assign(options_, settings_);
    command_->complete_options();
    common_.context.job = cli::job_text(command_->about().name, options_);
    return command_->traits().resumable && !common_.context.archive.empty();
  }

  /// `scratch_path` is for a file that takes the results to the other ranks.
  std::optional<Results> run(const std::string& scratch_path, bool draws_bar) {
    cli::CommonOptions common = common_;
    common.context.ranks = ranks_;
    if (is_first_rank() && !common.quiet) {
      cli::show_on_console(common.context,
                           {[this](const std::string& text) { messages_.write(text); }, draws_bar});
    }
    std::optional<Results> results;
    const auto run_rank = [&](const Communicator& world) {
      if (ranks_ && !command_->traits().root_only) require_same_call(world);
      results = command_->run_and_show(options_, common, world);
      if (ranks_ && world.sum(results ? 1 : 0) > 0) {
        results = results_for_all(ranks_, results ? &*results : nullptr, scratch_path);
      }
    };
    without_gil([&] { run_on_ranks({.threads = 1, .ranks = ranks_}, run_rank); });
    return results;
  }

  void stop() { stopping_ = true; }
  bool is_first_rank() const { return !ranks_ || ranks_->is_root(); }
  bool has_ranks() const { return ranks_ != nullptr; }
  py::str take_messages() { return to_str(messages_.take()); }
  py::str take_printed() { return to_str(printed_.take()); }

 private:
  cli::Option& find(const std::string& keyword) {
    for (cli::Option& option : options_) {
      if (keyword_of(option.key()) == keyword) return option;
    }
    throw py::key_error(keyword);
  }

  void require_same_call(const Communicator& world) const {
    require_agreement(world, common_.context.job, "the call");
    require_agreement(world, estimators_, option_name("classifier"));
    for (const cli::Option& option : options_) {
      if (Input* const* input = std::get_if<Input*>(&option.target)) {
        require_same_columns(world, **input, option.label());
      }
    }
  }

  std::unique_ptr<cli::Command> command_;
  cli::CommonOptions common_;
  cli::Options options_;
  cli::Settings settings_;
  /// The digests of the caller's estimators.
  std::string estimators_;
  std::shared_ptr<const Communicator> ranks_;
  std::atomic<bool> stopping_ = false;
  TextQueue messages_;
  TextQueue printed_;
  DistinctCells exported_;
};

}  // namespace

void bind_call(py::module_& module) {
  py::class_<Call>(module, "Call")
      .def(py::init<const std::string&, std::optional<int>>())
      .def("set_text", &Call::set_text)
      .def("set_items", &Call::set_items)
      .def("set_rows", &Call::set_rows)
      .def("add_estimator", &Call::add_estimator)
      .def("export_distinct_cells", &Call::export_distinct_cells)
      .def("take_exported_places", &Call::take_exported_places)
      .def("complete", &Call::complete)
      .def("run", &Call::run)
      .def("stop", &Call::stop)
      .def("is_first_rank", &Call::is_first_rank)
      .def("has_ranks", &Call::has_ranks)
      .def("take_messages", &Call::take_messages)
      .def("take_printed", &Call::take_printed);
  module.def("is_launched", is_launched);
  module.def("start_mpi", start_mpi);
  module.def("end_mpi", end_mpi);
  module.def("world_handle", world_handle);
}

}  // namespace leanset::python
