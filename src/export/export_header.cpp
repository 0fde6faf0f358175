#include "export/export_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "export/cell_text.hpp"
#include "roles/label_column.hpp"

namespace leanset {
namespace {

/// A feature gives way if it has the name of the label or of the weight.
std::vector<std::string> exported_names(const Table& table) {
  std::vector<std::string> names = feature_names(table);
  for (std::string& name : names) {
    if (name != roles::exported_label && name != roles::exported_weight) continue;
    std::string other = name + "_feature";
    while (std::ranges::find(names, other) != names.end()) other += '_';
    name = other;
  }
  return names;
}

}  // namespace

std::string csv_header(const Table& table, const WriteOptions& options) {
  std::vector<std::string> names = exported_names(table);
  if (options.weights) names.emplace_back(roles::exported_weight);
  if (options.labels) names.emplace_back(roles::exported_label);
  for (std::string& name : names) name = cell_text(name, ExportFormat::csv);
  return fmt::format("{}\n", fmt::join(names, ","));
}

void ArffHeader::Attribute::declare(std::span<const std::string> words) {
  for (const std::string& word : words) {
    if (word.empty() || !known.insert(word).second) continue;
    values.push_back(cell_text(word, ExportFormat::arff));
  }
}

std::string ArffHeader::Attribute::line() const {
  return fmt::format("@attribute {} {}\n", cell_text(name, ExportFormat::arff),
                     numeric ? "numeric" : fmt::format("{{{}}}", fmt::join(values, ",")));
}

void ArffHeader::add(const Table& piece) {
  const std::vector<std::string> names = exported_names(piece);
  features_.resize(names.size());
  for (std::size_t feature = 0; feature < names.size(); ++feature) {
    features_[feature].name = names[feature];
    features_[feature].numeric = piece.features[feature].is_numeric();
    features_[feature].declare(piece.features[feature].words.span());
  }
  label_.name = roles::exported_label;
  label_.declare(piece.classes);
}

std::string ArffHeader::text(const WriteOptions& options) const {
  std::string text = "@relation " + cell_text(options.relation, ExportFormat::arff) + "\n\n";
  for (const Attribute& feature : features_) text += feature.line();
  if (options.labels) text += label_.line();
  return text + "\n@data\n";
}

}  // namespace leanset
