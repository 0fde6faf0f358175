#include "io/stream.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "io/coding/conform.hpp"
#include "io/coding/labels.hpp"
#include "io/inputs.hpp"
#include "io/memory/memory_source.hpp"
#include "io/reread.hpp"
#include "roles/added_columns.hpp"

namespace leanset {
namespace {

bool is_pipe(const std::string& path) {
  struct stat status{};
  if ((path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) != 0) return false;
  return !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

io::Names columns_without_labels(const Schema& schema) {
  const io::Names labels = roles::label_columns(schema.columns);
  io::Names columns = schema.columns;
  std::erase_if(columns, [&](const std::string& name) {
    return (name == schema.label || std::ranges::count(labels, name) > 0) &&
           std::ranges::count(schema.features, name, &FeatureSchema::name) == 0;
  });
  return columns;
}

}  // namespace

struct io::StreamState {
  StreamState(const Communicator& readers, const Input& given, Schema given_schema,
              const ReadOptions& given_options)
      : comm(readers),
        schema(std::move(given_schema)),
        options(conforming_options(schema, given_options)),
        plan(plan_conforming(schema, options)),
        input(open_input(comm, given, options, false)),
        reader(comm, input),
        stray_words(schema.features.size()),
        absurd_cells(schema.features.size()) {
    input.options.keeps_empty_rows = true;
    input.options.is_stream = true;
    input.options.known_columns = schema.columns;
    input.options.expected_columns = columns_without_labels(schema);
  }

  void note_absurd_cells(Monitor& monitor) const {
    std::vector<std::int64_t> counts = absurd_cells;
    comm.sum_each(counts);
    io::note_absurd_cells(schema, counts, monitor);
  }

  void open_next_table() {
    header = reader.next_table();
    notation = {};
    binding = header ? bind_conforming(plan, *header, options, false) : Binding();
    reader.note_absent(absent_features(plan, binding));
  }

  /// A share may be too small to show whether the point in 1.234 starts a fraction. So the evidence
  /// of all ranks and earlier rounds is pooled.
  void share_notation(std::span<ColumnBuilder> columns) {
    std::array<std::int64_t, 2> seen{notation.decimal_comma, notation.decimal_point};
    for (const ColumnBuilder& column : columns) {
      seen[0] += column.notation().decimal_comma;
      seen[1] += column.notation().decimal_point;
    }
    comm.sum_each(seen);
    notation.decimal_comma = seen[0] > 0;
    notation.decimal_point = seen[1] > 0;
    for (ColumnBuilder& column : columns) column.add_notation(notation);
  }

  /// Each rank settles its own share, so the dictionaries are the share's own.
  std::optional<Table> read_round(const std::function<void(const ColumnBatch&)>& see) {
    RawTable raw(plan, /*keep_unlabelled=*/true);
    Coder coder(binding, *header, last_rows + last_rows / 8, raw);
    const bool has_round = reader
                               .read_round([&](ColumnBatch& batch) {
                                 coder.add(batch);
                                 see(batch);
                               })
                               .has_value();
    if (!has_round) return std::nullopt;
    last_rows = raw.rows;
    if (header->dialect.format == Format::csv) share_notation(raw.features);
    require_conforming(Communicator(), raw, words);
    for (std::size_t at = 0; at < raw.features.size(); ++at) {
      stray_words[at] += raw.features[at].stray_words();
      absurd_cells[at] += raw.features[at].make_infinite_from(schema.features[at].absurd_limit);
    }
    Table table{.weights = std::move(raw.weights)};
    if (binding.labels_by_file) spell_file_labels(plan, raw, paths_of(input));
    if (raw.rows > 0) settle_conforming(Communicator(), schema, plan, raw, table, rounded_numbers);
    return table;
  }

  Communicator comm;
  Schema schema;
  ReadOptions options;
  Plan plan;
  OpenInput input;
  InputReader reader;
  std::vector<Array<double>> rounded_numbers;
  std::size_t last_rows = 0;
  StrayWords words = StrayWords::faults;
  /// This rank's cells so far, by feature.
  std::vector<std::int64_t> stray_words;
  std::vector<std::int64_t> absurd_cells;

  /// Null after the last table.
  Header* header = nullptr;
  Binding binding;
  Notation notation;
};

RowStream::RowStream(const Input& input, const Schema& schema, const ReadOptions& options,
                     const std::vector<std::optional<std::vector<double>>>& bin_edges)
    : state_(std::make_unique<io::StreamState>(Communicator(), input, schema, options)) {
  // Starting each piece's dictionaries with all the categories could cost more than its rows.
  for (FeatureSchema& feature : state_->schema.features) feature.categories = {};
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
  has_labels_ = state_->binding.has_labels();
}

RowStream::~RowStream() = default;

std::optional<Table> RowStream::next() {
  io::StreamState& state = *state_;
  while (state.header != nullptr) {
    std::optional<Table> table = state.read_round([](const io::ColumnBatch&) {});
    if (!table) {
      state.open_next_table();
      if (state.binding.has_labels() && !has_labels_) io::refuse_late_labels(*state.header);
    } else if (table->rows() > 0) {
      return table;
    }
  }
  return std::nullopt;
}

void RowStream::note_absurd_cells(Monitor& monitor) const {
  state_->note_absurd_cells(monitor);
}

FeatureStream::FeatureStream(const Communicator& comm, const Input& input, const Schema& schema,
                             const ReadOptions& options)
    : state_(std::make_unique<io::StreamState>(comm, input, schema, options)) {
  state_->words = io::StrayWords::missing;
  next_table();
}

FeatureStream::~FeatureStream() = default;

const io::Header* FeatureStream::header() const {
  return state_->header;
}

void FeatureStream::next_table() {
  state_->open_next_table();
  state_->binding = {.features = std::move(state_->binding.features)};
}

std::optional<Table> FeatureStream::next_round(
    const std::function<void(const io::ColumnBatch&)>& see) {
  return state_->read_round(see);
}

std::vector<std::int64_t> FeatureStream::words_for_numbers() const {
  return state_->stray_words;
}

void FeatureStream::note_absurd_cells(Monitor& monitor) const {
  state_->note_absurd_cells(monitor);
}

const io::Names& FeatureStream::notes() const {
  return state_->reader.notes();
}

void FeatureStream::peek_at_headers(const std::function<void(const io::Header&)>& use) const {
  const io::StreamState& state = *state_;
  if (state.header != nullptr) use(*state.header);
  // Binding also refuses a file that lacks a feature, before any row is scored.
  const auto use_bound = [&](io::Header& header) {
    io::bind_conforming(state.plan, header, state.options, false);
    use(header);
  };
  for (const io::FileLocation& file : state.input.files) {
    if (file.path != "-" && !is_pipe(file.path) && io::File(file).is_plain_file()) {
      io::read_headers(file, state.input.options, use_bound);
    }
  }
  if (state.input.columns.empty()) return;
  const Communicator alone;
  auto header =
      io::open_memory_source(alone, state.input.columns, state.input.options)->next_table();
  if (header) use_bound(*header);
}

bool may_pause(const Input& input) {
  return std::ranges::any_of(input.files, is_pipe);
}

}  // namespace leanset
