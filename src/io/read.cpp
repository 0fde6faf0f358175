#include "io/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <numeric>

#include "base/option_name.hpp"
#include "base/random.hpp"
#include "io/coding/coder.hpp"
#include "io/coding/conform.hpp"
#include "io/layouts.hpp"
#include "io/limits.hpp"
#include "io/planning/binding.hpp"
#include "io/planning/plan.hpp"
#include "io/text/blocks.hpp"
#include "io/text/inputs.hpp"
#include "io/training/classes.hpp"
#include "io/training/training.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace io {
namespace {

/// Takes all inputs' rows into each rank's raw table.
class Reading {
 public:
  /// Without a plan, it makes one for training from the first header.
  Reading(const Communicator& comm, const ReadOptions& options, std::unique_ptr<Plan> plan)
      : comm_(comm), options_(options), plan_(std::move(plan)), rows_left_(options.head) {
    if (options.head && *options.head < 1) {
      throw UsageError(fmt::format(OPTION("head") " {}: must be at least 1", *options.head));
    }
  }

  /// The data with its runs, weights and the summary's account of the inputs.
  Data read(const std::vector<std::string>& paths) {
    Data data;
    for (const std::string& path : list_inputs(comm_, paths)) {
      if (rows_left_ != 0) read_input(path, data.summary);
    }
    data.shard.runs = place_rounds(data.summary.rows);
    data.summary.unlabelled_rows = comm_.sum(raw().unlabelled_rows);
    if (data.summary.rows == 0) {
      throw Error(data.summary.unlabelled_rows == 0
                      ? fmt::format("{} has no rows", data.summary.input_names.front())
                      : fmt::format("{}: no row has a label in column {}",
                                    data.summary.input_names.front(), shown(plan().label)));
    }
    data.shard.table.weights = take_weights();
    return data;
  }

  const Plan& plan() const { return *plan_; }
  RawTable& raw() { return *raw_; }

 private:
  void read_input(const std::string& path, DataSummary& summary) {
    BlockReader reader(comm_, path, options_.encoding, options_.missing);
    std::uint64_t checksum = 0;
    while (rows_left_ != 0) {
      std::optional<Header> header = reader.next_header();
      if (!header) break;
      checksum = scramble(checksum) + reader.header_checksum();
      for (const std::uint64_t part : comm_.all_gather_one(read_table(reader, *header))) {
        checksum += part;
      }
    }
    summary.input_names.push_back(valid_utf8(path));
    summary.input_sizes.push_back(reader.size());
    summary.input_checksums.push_back(fmt::format("{:016x}", checksum));
  }

  // Returns this rank's part of the checksum.
  std::uint64_t read_table(BlockReader& reader, Header& header) {
    complete_header(header, options_, plan_ ? plan_->columns : Names(), plan_ ? plan_->label : "");
    if (!plan_) plan_ = std::make_unique<Plan>(plan_training(header, options_));
    if (!raw_) raw_ = std::make_unique<RawTable>(plan());
    const Binding binding = bind(plan(), header);
    const std::size_t expected =
        std::min<std::size_t>(reader.expected_rows(), rows_left_.value_or(INT64_MAX));
    Coder coder(plan(), binding, header, expected * 9 / 8 / comm_.size(), raw());
    RowSplitter splitter(header);
    while (rows_left_ != 0) {
      const std::optional<Block> block = reader.next_block(options_.block_bytes, rows_left_);
      if (!block) break;
      const std::size_t rows_before = raw().rows;
      std::int64_t rows_read = 0;
      splitter.split(*block, [&](Batch& batch) {
        rows_read += batch.rows();
        coder.add(batch);
      });
      rows_of_round_.push_back(raw().rows - rows_before);
      if (rows_left_) *rows_left_ -= comm_.sum(rows_read);
    }
    return splitter.checksum();
  }

  std::vector<Run> place_rounds(std::int64_t& total) const {
    const auto all = comm_.all_gather(rows_of_round_);
    std::vector<Run> runs;
    std::uint64_t position = 0;
    for (std::size_t round = 0; round < rows_of_round_.size(); ++round) {
      for (int rank = 0; rank < comm_.size(); position += all[rank++][round]) {
        if (rank != comm_.rank() || all[rank][round] == 0) continue;
        if (runs.empty() || runs.back().end() != position) runs.push_back({position, 0});
        runs.back().count += all[rank][round];
      }
    }
    total = static_cast<std::int64_t>(position);
    return runs;
  }

  std::vector<Weight> take_weights() {
    std::vector<Weight> weights = std::move(raw().weights);
    if (comm_.sum(!weights.empty()) == 0) return {};
    weights.resize(raw().rows, 1);
    const auto capped_sum = [](const std::vector<Weight>& values) {
      return std::accumulate(values.begin(), values.end(), Weight{0}, [](Weight sum, Weight value) {
        return std::min(sum + value, most_weight + 1);
      });
    };
    if (capped_sum(comm_.all_gather_one(capped_sum(weights))) > most_weight) {
      throw Error(
          fmt::format("the rows' weights add up to more than the limit of {}", most_weight));
    }
    return weights;
  }

  const Communicator& comm_;
  const ReadOptions& options_;
  std::unique_ptr<Plan> plan_;
  std::unique_ptr<RawTable> raw_;
  std::optional<std::int64_t> rows_left_;
  std::vector<std::uint32_t> rows_of_round_;
};

void summarise(const Communicator& comm, const Plan& plan, const ReadOptions& options, Data& data,
               Monitor& monitor) {
  DataSummary& summary = data.summary;
  summary.label = plan.label;
  summary.coarse_label = plan.coarse_label;
  summary.columns = plan.columns;
  summary.layout = plan.layout ? plan.layout->name : "";
  summary.encoding = options.encoding;
  summary.missing_words = options.missing;
  summary.features = feature_names(data.shard.table);
  summary.classes = data.shard.table.classes;
  summary.class_counts = class_weights(data.shard.table);
  comm.sum_each(summary.class_counts);
  if (summary.unlabelled_rows > 0) {
    monitor.note(fmt::format("rows left out for having no label: {}", summary.unlabelled_rows));
  }
}

// A test table's dictionaries start with the training words, so the new words have the last codes.
void note_unseen_values(const Communicator& comm, const Table& model, const Table& test,
                        Monitor& monitor) {
  for (std::size_t index = 0; index < model.features.size(); ++index) {
    const Column& column = test.features[index];
    const std::size_t known = model.features[index].words.size();
    if (column.words.size() <= known) continue;
    const std::int64_t cells = comm.sum(column.codes.visit([&](auto codes) {
      return std::ranges::count_if(codes, [&](Code code) { return code >= known; });
    }));
    monitor.note(fmt::format("{} has {} test cell{} with a value that no training row had",
                             shown(column.name), cells, cells == 1 ? "" : "s"));
  }
}

}  // namespace
}  // namespace io

Data read_data(const Communicator& comm, const std::vector<std::string>& paths,
               const ReadOptions& options, Monitor& monitor) {
  return monitor.time(comm, "read", [&] {
    io::check_class_scheme(options.classes);
    io::Reading reading(comm, options, nullptr);
    Data data = reading.read(paths);
    io::settle_training(comm, reading.plan(), options, reading.raw(), data, monitor);
    io::summarise(comm, reading.plan(), options, data, monitor);
    return data;
  });
}

Data read_test_data(const Communicator& comm, const std::vector<std::string>& paths,
                    const Data& training, const ReadOptions& options, Monitor& monitor) {
  return monitor.time(comm, "read", [&] {
    const Table& model = training.shard.table;
    std::vector<WantedFeature> features;
    features.reserve(model.features.size());
    for (const Column& column : model.features)
      features.push_back({column.name, column.is_numeric()});
    ReadOptions test_options = io::conforming_options(training.summary, options);
    test_options.head.reset();
    io::Reading reading(comm, test_options,
                        std::make_unique<io::Plan>(io::plan_conforming(
                            io::Purpose::testing, features, training.summary, options)));
    Data data = reading.read(paths);
    for (const io::ColumnBuilder& column : reading.raw().features) {
      data.summary.infinite_cells.push_back(column.infinite_cells());
    }
    comm.sum_each(data.summary.infinite_cells);
    data.shard.table.has_normal_class = model.has_normal_class;
    io::settle_conforming(comm, reading.plan(), reading.raw(), model.features, training.summary,
                          data.shard.table);
    io::note_unseen_values(comm, model, data.shard.table, monitor);
    data.summary.class_mapping = training.summary.class_mapping;
    io::summarise(comm, reading.plan(), test_options, data, monitor);
    return data;
  });
}

}  // namespace leanset
