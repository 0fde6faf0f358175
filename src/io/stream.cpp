#include "io/stream.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "io/coding/conform.hpp"
#include "io/inputs.hpp"

namespace leanset {

struct RowStream::State {
  State(const Input& given, Schema whole_schema, const ReadOptions& given_options)
      : schema(std::move(whole_schema)),
        options(io::conforming_options(schema, given_options)),
        plan(io::plan_conforming(schema, options)),
        input(io::open_input(alone, given, options, false)),
        reader(alone, input) {
    input.options.keeps_empty_rows = true;
    input.options.is_stream = true;
    // Starting each piece's dictionaries with all the categories could cost more than its rows.
    for (FeatureSchema& feature : schema.features) feature.categories = {};
  }

  void open_next_table() {
    header = reader.next_table();
    binding = header ? io::bind_conforming(plan, *header, options, false) : io::Binding();
  }

  Communicator alone;
  Schema schema;
  ReadOptions options;
  io::Plan plan;
  io::OpenInput input;
  io::InputReader reader;
  std::vector<Array<double>> rounded_numbers;
  bool has_labels = false;

  /// Null after the last table.
  io::Header* header = nullptr;
  io::Binding binding;
};

RowStream::RowStream(const Input& input, const Schema& schema, const ReadOptions& options,
                     const std::vector<std::optional<std::vector<double>>>& bin_edges)
    : state_(std::make_unique<State>(input, schema, options)) {
  for (const std::optional<std::vector<double>>& edges : bin_edges) {
    std::vector<double> numbers;
    if (edges) {
      numbers.push_back(NAN);
      numbers.insert(numbers.end(), edges->begin(), edges->end());
      numbers.push_back(std::numeric_limits<double>::max());
    }
    state_->rounded_numbers.emplace_back(std::move(numbers));
  }
  state_->open_next_table();
  state_->has_labels = state_->binding.label.has_value();
}

RowStream::~RowStream() = default;

bool RowStream::has_labels() const {
  return state_->has_labels;
}

std::optional<Table> RowStream::next() {
  State& state = *state_;
  while (state.header != nullptr) {
    io::RawTable raw(state.plan, /*keep_unlabelled=*/true);
    io::Coder coder(state.binding, *state.header, 0, raw);
    if (!state.reader.read_round([&](io::ColumnBatch& batch) { coder.add(batch); })) {
      state.open_next_table();
      if (state.binding.label && !state.has_labels) io::refuse_late_labels(*state.header);
    } else if (raw.rows > 0) {
      Table table{.weights = std::move(raw.weights)};
      io::settle_conforming(state.alone, state.schema, raw, table, state.rounded_numbers);
      return table;
    }
  }
  return std::nullopt;
}

}  // namespace leanset
