#include "io/stream.hpp"

#include <fmt/format.h>

#include "base/option_name.hpp"
#include "io/coding/coder.hpp"
#include "io/coding/conform.hpp"
#include "io/planning/binding.hpp"
#include "io/planning/plan.hpp"
#include "io/text/blocks.hpp"
#include "io/text/inputs.hpp"
#include "leanset/error.hpp"

namespace leanset {

struct RowStream::State {
  Communicator alone;
  DataSummary training;
  ReadOptions options;
  io::Plan plan;
  std::vector<std::string> paths;
  std::size_t next_path = 0;
  bool has_labels = false;

  std::unique_ptr<io::BlockReader> reader;
  io::Header header;
  io::Binding binding;

  bool open_next_table() {
    std::optional<io::Header> next = reader ? reader->next_header() : std::nullopt;
    while (!next) {
      if (next_path == paths.size()) return false;
      reader = std::make_unique<io::BlockReader>(alone, paths[next_path++], options.encoding,
                                                 options.missing);
      next = reader->next_header();
    }
    header = std::move(*next);
    io::complete_header(header, options, training.columns, training.label);
    if (!options.label.empty()) {
      plan.label =
          header.fields[io::require_column(header.names(), options.label, OPTION("label"))].name;
    }
    binding = io::bind(plan, header);
    return true;
  }

  Table code(const io::Block& block) const {
    io::RawTable raw(plan);
    io::Coder coder(plan, binding, header, 0, raw);
    io::RowSplitter splitter(header, /*passed_on=*/true);
    splitter.split(block, [&](io::Batch& batch) { coder.add(batch); });
    Table table{.weights = std::move(raw.weights)};
    io::settle_conforming(alone, plan, raw, {}, training, table);
    return table;
  }
};

RowStream::RowStream(const std::vector<std::string>& paths,
                     const std::vector<WantedFeature>& features, const DataSummary& training,
                     const ReadOptions& options)
    : state_(std::make_unique<State>()) {
  state_->training = training;
  state_->options = io::conforming_options(training, options);
  state_->plan = io::plan_conforming(io::Purpose::applying, features, training, options);
  state_->paths = io::list_inputs(state_->alone, paths);
  state_->has_labels = state_->open_next_table() && state_->binding.label;
}

RowStream::~RowStream() = default;

bool RowStream::has_labels() const {
  return state_->has_labels;
}

std::optional<Table> RowStream::next() {
  State& state = *state_;
  std::optional<std::int64_t>& rows_left = state.options.head;
  while (state.reader && rows_left != 0) {
    const std::optional<io::Block> block =
        state.reader->next_block(state.options.block_bytes, rows_left);
    if (!block) {
      if (!state.open_next_table()) state.reader.reset();
      if (state.binding.label && !state.has_labels) {
        throw Error(
            fmt::format("{} has labels, which would be lost as the first file has none; give a "
                        "file with labels first",
                        state.header.input));
      }
      continue;
    }
    Table table = state.code(*block);
    if (rows_left) *rows_left -= table.rows();
    if (table.rows() > 0) return table;
  }
  return std::nullopt;
}

}  // namespace leanset
