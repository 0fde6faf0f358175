#include "io/coding/conform.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "base/assert.hpp"
#include "base/option_name.hpp"
#include "io/coding/labels.hpp"
#include "io/coding/settle.hpp"
#include "roles/classes.hpp"
#include "roles/file_labels.hpp"
#include "roles/label_column.hpp"
#include "table/absurd.hpp"

namespace leanset::io {

Schema make_schema(const Table& table, const DataSummary& summary) {
  Schema schema{.label = summary.label,
                .coarse_label = summary.coarse_label,
                .classes = table.classes,
                .has_normal_class = table.has_normal_class,
                .class_mapping = summary.class_mapping,
                .columns = summary.columns,
                .encoding = summary.encoding,
                .missing_words = summary.missing_words};
  schema.further_normal_classes = table.further_normal_classes;
  schema.label_from_file = summary.label_from_file;
  schema.renamed = summary.renamed;
  // The table may have only some of the features that were read.
  std::unordered_map<std::string_view, double> limits;
  for (std::size_t index = 0; index < summary.absurd_limits.size(); ++index) {
    limits.emplace(summary.features.at(index), summary.absurd_limits[index]);
  }
  for (const Column& column : table.features) {
    FeatureSchema& feature = schema.features.emplace_back(FeatureSchema{column.name});
    if (limits.contains(column.name)) feature.absurd_limit = limits[column.name];
    if (column.is_numeric()) continue;
    feature.kind = FeatureKind::nominal;
    feature.categories = column.words.part(1, column.words.size() - 1);
    feature.declared = column.declared;
  }
  return schema;
}

ReadOptions conforming_options(const Schema& schema, ReadOptions options) {
  if (options.encoding.empty()) options.encoding = schema.encoding;
  if (options.missing.empty()) options.missing = schema.missing_words;
  std::erase_if(options.rename,
                [&](auto& one) { return std::ranges::count(schema.renamed, one) > 0; });
  options.rename.insert(options.rename.begin(), schema.renamed.begin(), schema.renamed.end());
  return options;
}

Plan plan_conforming(const Schema& schema, const ReadOptions& options) {
  Plan plan{.input = "the training data",
            .columns = schema.columns,
            .label = schema.label,
            .coarse_label = schema.coarse_label,
            .deciding_label = schema.coarse_label,
            .label_kind = Kind::nominal,
            .ignores_weights = roles::find_weights(options.drop).has_value()};
  if (!schema.coarse_label.empty()) plan.second_labels = {schema.coarse_label};
  if (schema.label_from_file || options.label_from_file) {
    plan.label_basis = roles::LabelBasis::file;
    plan.known_labels = schema.class_mapping.labels;
  }
  for (const FeatureSchema& feature : schema.features) {
    plan.features.push_back(
        {feature.name, feature.kind == FeatureKind::numeric ? Kind::numeric : Kind::nominal});
  }
  return plan;
}

Binding bind_conforming(Plan plan, Header& header, const ReadOptions& options, bool needs_label) {
  complete_header(header, options, plan.columns, plan.label);
  if (!options.label.empty()) {
    const std::size_t given =
        roles::require_column(header.names(), options.label, option_name("label"));
    plan.label = header.fields[given].name;
  }
  Binding binding = bind(plan, header, {.needs_label = needs_label, .admits_other_columns = true});
  // Where labels are optional, a file's name counts only if it is a known label. So today.csv gives
  // none.
  if (binding.labels_by_file && !needs_label && !options.label_from_file) {
    binding.labels_by_file = !roles::known_file_label(header.path, plan.known_labels).empty();
  }
  return binding;
}

void require_conforming(const Communicator& comm, const RawTable& raw, StrayWords words,
                        std::span<const std::string> columns) {
  ColumnFaults faults(comm);
  find_numeric(comm, raw.features, faults, words);
  faults.refuse(columns);
}

void note_absurd_cells(const Schema& schema, std::span<const std::int64_t> counts,
                       Monitor& monitor) {
  Names names(schema.features.size());
  std::ranges::transform(schema.features, names.begin(), &FeatureSchema::name);
  const std::string cells = describe_absurd_cells(names, counts);
  if (!cells.empty()) monitor.note("taken to be missing in the new rows: " + cells);
}

NewLabels settle_conforming(const Communicator& comm, const Schema& schema, const Plan& plan,
                            RawTable& raw, Table& table,
                            std::span<const Array<double>> rounded_numbers) {
  LEANSET_ASSERT(raw.features.size() == schema.features.size());
  for (std::size_t index = 0; index < raw.features.size(); ++index) {
    const FeatureSchema& feature = schema.features[index];
    ColumnBuilder& builder = raw.features[index];
    const bool is_rounded = !rounded_numbers.empty() && !rounded_numbers[index].empty();
    table.features.push_back(feature.kind == FeatureKind::nominal
                                 ? settle_nominal(comm, builder, feature.categories.span())
                             : is_rounded ? settle_rounded_up(builder, rounded_numbers[index])
                                          : settle_numeric(builder));
    table.features.back().declared = feature.declared;
  }
  table.classes = schema.classes;
  table.has_normal_class = schema.has_normal_class;
  table.further_normal_classes = schema.further_normal_classes;
  auto [column, labels] = settle_labels(comm, plan, raw);
  ClassMapping mapping = schema.class_mapping;
  roles::map_new_normal_labels(labels, plan.deciding_label, table, mapping);
  roles::assign_classes(column, mapping, table);
  return {std::move(column), std::move(mapping)};
}

}  // namespace leanset::io
