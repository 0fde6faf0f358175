#include "reduce/apply.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_set>

#include "export/write.hpp"
#include "io/coding/conform.hpp"
#include "io/stream.hpp"
#include "roles/classes.hpp"

namespace leanset {
namespace {

using Values = std::unordered_set<std::string_view>;

/// No rows, but the training values and classes, so that an ARFF header lists them as the reduced
/// rows' header did.
Table empty_table(const std::vector<KeptFeature>& features, const DataSummary& training) {
  Table table{.classes = training.classes};
  for (const KeptFeature& feature : features) {
    Column& column = table.features.emplace_back(numeric_column(feature.name, {}));
    if (feature.bins) continue;
    std::vector<std::string> words{""};
    words.insert(words.end(), feature.values.begin(), feature.values.end());
    column = {.name = feature.name, .words = std::move(words)};
  }
  return table;
}

std::int64_t count_unseen(const Column& column, const Values& seen) {
  std::vector<std::uint8_t> unseen(column.words.size());
  for (Code code = 1; code < unseen.size(); ++code)
    unseen[code] = !seen.contains(column.words[code]);
  return column.codes.visit([&](auto codes) {
    return std::ranges::count_if(codes, [&](Code code) { return unseen[code] != 0; });
  });
}

}  // namespace

Schema reduction_schema(const ReductionRecord& reduction, const DataSummary& training) {
  Schema schema = io::make_schema(empty_table(reduction.features, training), training);
  // Early archives do not say how many classes are normal.
  schema.has_normal_class =
      training.normal_classes > 0 || roles::starts_with_normal_class(schema.classes);
  schema.further_normal_classes = std::max<std::size_t>(training.normal_classes, 1) - 1;
  return schema;
}

Applied apply_reduction(const ReductionRecord& reduction, const DataSummary& training,
                        const Input& input, const ApplyOptions& options, bool overwrite,
                        Monitor& monitor) {
  const std::vector<KeptFeature>& features = reduction.features;
  const bool originals = reduction.options.originals;
  std::vector<std::optional<std::vector<double>>> bin_edges;
  std::vector<Values> seen;
  for (const KeptFeature& feature : features) {
    bin_edges.emplace_back();
    if (feature.bins && !originals) bin_edges.back() = feature.bins->edges;
    seen.emplace_back(feature.values.begin(), feature.values.end());
  }
  RowStream stream(input, reduction_schema(reduction, training), options.reading, bin_edges);
  TableWriter writer(Communicator(), options.export_path,
                     {.overwrite = overwrite, .labels = stream.has_labels()});
  const auto write = [&](const Table& rows) {
    const Table piece = originals ? rows : relabel(rows, features);
    writer.write(options.filter ? options.filter(piece) : piece);
  };

  Applied applied{.unseen_cells = std::vector<std::int64_t>(features.size())};
  write(empty_table(features, training));
  while (const auto rows = stream.next()) {
    write(*rows);
    applied.rows += rows->rows();
    for (std::size_t at = 0; at < features.size(); ++at) {
      if (!features[at].bins)
        applied.unseen_cells[at] += count_unseen(rows->features[at], seen[at]);
    }
  }
  writer.finish();
  stream.note_absurd_cells(monitor);
  return applied;
}

}  // namespace leanset
