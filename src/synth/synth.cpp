#include "synth/synth.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <string>

#include "synth/traffic.hpp"

namespace leanset {
namespace {

using synthetic::Flow;

constexpr std::int64_t block_rows = 1 << 13;

/// Collects cells row by row. A column is made when its first cell comes.
class Columns {
 public:
  explicit Columns(std::size_t rows) : rows_(rows) {}

  void start_row(std::size_t row) {
    row_ = row;
    next_ = 0;
  }
  void amount(const char* name, double value) { put(name, {}, static_cast<Code>(value)); }
  void count(const char* name, double value) {
    put(name, {.steps = 511}, 1 + std::min(static_cast<int>(value), 511));
  }
  void rate(const char* name, double value) {
    put(name, {.steps = 100, .divisor = 100}, 1 + (static_cast<int>(value * 200) + 1) / 2);
  }
  void word(const char* name, std::span<const std::string_view> words, int place) {
    put(name, {.words = words}, 1 + place);
  }

  std::vector<Column> finish() const {
    std::vector<Column> columns;
    columns.reserve(drafts_.size());
    for (const Draft& draft : drafts_) columns.push_back(coded(draft));
    return columns;
  }

 private:
  /// A dictionary known beforehand: these words, or the numbers 0..steps over the divisor. With
  /// neither, cells hold values and not codes.
  struct Scale {
    std::span<const std::string_view> words;
    int steps = 0;
    double divisor = 1;
  };
  struct Draft {
    const char* name;
    Scale scale;
    std::vector<Code> cells;
  };

  void put(const char* name, const Scale& scale, Code cell) {
    if (row_ == 0) drafts_.push_back({name, scale, std::vector<Code>(rows_ + 1)});
    drafts_[next_++].cells[row_] = cell;
  }

  Column coded(const Draft& draft) const {
    const auto cells = std::span(draft.cells).first(rows_);
    const Scale& scale = draft.scale;
    Column column{.name = draft.name};
    if (!scale.words.empty()) {
      std::vector<std::string> words = {""};
      words.insert(words.end(), scale.words.begin(), scale.words.end());
      column.words = std::move(words);
    } else if (scale.steps > 0) {
      std::vector<double> numbers = {std::numeric_limits<double>::quiet_NaN()};
      for (int step = 0; step <= scale.steps; ++step) numbers.push_back(step / scale.divisor);
      column.numbers = std::move(numbers);
    } else {
      return numeric_column(draft.name, std::vector<double>(cells.begin(), cells.end()));
    }
    column.codes =
        Codes::make(column.dictionary_size(), rows_, [&](std::size_t row) { return cells[row]; });
    return column;
  }

  std::size_t rows_;
  std::size_t row_ = 0;
  std::size_t next_ = 0;
  std::vector<Draft> drafts_;
};

void measure_connection(const Flow& flow, Columns& out) {
  const bool stream = flow.protocol == synthetic::tcp;
  out.amount("duration", flow.seconds);
  out.word("protocol", synthetic::protocol_names, flow.protocol);
  out.word("service", synthetic::service_names, flow.service);
  out.word("state", synthetic::state_names, flow.state);
  out.amount("bytes_sent", flow.bytes_sent);
  out.amount("bytes_received", flow.bytes_received);
  out.count("packets_sent", (stream ? 3 : 1) + flow.bytes_sent / 1400);
  out.count("packets_received", (stream ? 2 : 0) + flow.bytes_received / 1400);
  out.count("fragments", stream ? 0 : flow.bytes_sent / 576);
  out.count("urgent_packets", flow.privileged && flow.failed_logins > 0);
}

void measure_session(const Flow& flow, Columns& out) {
  const bool session = flow.protocol == synthetic::tcp && flow.state == synthetic::closed;
  const auto part_of_actions = [&](int divisor) { return flow.actions / divisor; };
  out.count("hot_actions", flow.actions);
  out.count("failed_logins", flow.failed_logins);
  out.count("logged_in", session && flow.failed_logins < 3);
  out.count("guest_login", session && flow.actions > 1 && flow.seconds < 16);
  out.count("root_shell", flow.privileged);
  out.count("su_attempts", flow.privileged ? flow.actions % 3 : 0);
  out.count("root_actions", flow.privileged ? flow.actions : 0);
  out.count("compromises", flow.bytes_sent > 4096 ? part_of_actions(2) : 0);
  out.count("files_created", part_of_actions(3));
  out.count("files_accessed", flow.bytes_received > 2048 ? part_of_actions(2) : 0);
  out.count("shells", flow.seconds > 60 ? part_of_actions(4) : 0);
  out.count("long_idles", flow.seconds / 300);
}

/// Rates are ratios of small whole counts, as a monitor would find them.
void measure_window(const Flow& flow, double flows, std::span<const char* const> names,
                    Columns& out) {
  const auto share = [](double rate, double among) {
    return static_cast<int>(rate * among + 0.25) / among;
  };
  const double same_service = std::max(1, static_cast<int>(flows * (1 - flow.scatter)));
  const double syn_errors = flow.state == synthetic::half_open ? flow.failures : flow.failures / 8;
  const double rejections = flow.failures - syn_errors;
  out.count(names[0], flows);
  out.count(names[1], same_service);
  out.rate(names[2], same_service / flows);
  out.rate(names[3], share(flow.scatter * flow.scatter, flows));
  out.rate(names[4], share(syn_errors, flows));
  out.rate(names[5], share(syn_errors, same_service));
  out.rate(names[6], share(rejections, flows));
  out.rate(names[7], share(rejections, same_service));
  out.rate(names[8], share(1 / (1 + flow.recent_flows), same_service));
}

void measure(const Flow& flow, Columns& out) {
  static constexpr std::array recent = {
      "recent_flows",       "recent_service_flows", "same_service_rate",
      "other_service_rate", "syn_error_rate",       "service_syn_error_rate",
      "reject_rate",        "service_reject_rate",  "other_host_rate"};
  static constexpr std::array host = {"host_flows",
                                      "host_service_flows",
                                      "host_same_service_rate",
                                      "host_other_service_rate",
                                      "host_syn_error_rate",
                                      "host_service_syn_error_rate",
                                      "host_reject_rate",
                                      "host_service_reject_rate",
                                      "host_other_host_rate"};
  measure_connection(flow, out);
  measure_session(flow, out);
  measure_window(flow, flow.recent_flows, recent, out);
  measure_window(flow, flow.host_flows, host, out);
  out.rate("host_burst_rate", std::min(1.0, flow.recent_flows / flow.host_flows));
}

}  // namespace

Table synthetic_flows(std::uint64_t seed, std::uint64_t block, std::size_t rows) {
  Random random(seed, block);
  Columns columns(rows);
  // One flow more than is kept, so that a table without rows has its columns too.
  std::vector<ClassId> labels(rows + 1);
  for (std::size_t row = 0; row <= rows; ++row) {
    const Flow flow = synthetic::draw_flow(random);
    columns.start_row(row);
    measure(flow, columns);
    labels[row] = flow.label;
  }
  labels.pop_back();
  return {.features = columns.finish(),
          .classes = {synthetic::class_names.begin(), synthetic::class_names.end()},
          .has_normal_class = true,
          .labels = std::move(labels)};
}

SynthSummary write_synthetic_flows(const Communicator& comm, const SynthOptions& options,
                                   TableWriter& writer, Monitor& monitor) {
  SynthSummary summary{.classes = {synthetic::class_names.begin(), synthetic::class_names.end()},
                       .class_counts = std::vector<Weight>(synthetic::class_names.size())};
  for (std::int64_t first = 0; first * block_rows < options.rows; first += comm.size()) {
    monitor.progress("synthetic rows", static_cast<double>(first * block_rows) / options.rows);
    const std::int64_t block = first + comm.rank();
    const auto rows = std::clamp<std::int64_t>(options.rows - block * block_rows, 0, block_rows);
    const Table table = synthetic_flows(options.seed, block, rows);
    for (const ClassId label : table.labels) ++summary.class_counts[label];
    writer.write(table);
  }
  monitor.progress("synthetic rows", 1);
  comm.sum_each(summary.class_counts);
  return summary;
}

}  // namespace leanset
