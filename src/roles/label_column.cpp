#include "roles/label_column.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/names.hpp"
#include "base/option_name.hpp"
#include "base/text.hpp"
#include "leanset/error.hpp"
#include "roles/by_name.hpp"
#include "roles/plan.hpp"

namespace leanset::roles {
namespace {

Place find_first(const Names& columns, const Names& wanted) {
  for (const std::string& name : wanted) {
    if (const Place place = find_name(columns, name)) return place;
  }
  return std::nullopt;
}

Labels guess_label(const Heading& heading, Names open) {
  for (std::size_t column = 0; column < open.size(); ++column) {
    if (!may_be_label(heading, column)) open[column].clear();
    // `pick` adds a label right after its own columns, and an analyst's columns follow that.
    if (heading.fields[column].added == Added::by_analyst_or_label && !open[column].empty()) {
      return {.fine = column, .basis = LabelBasis::batch};
    }
  }
  const auto last =
      std::find_if(open.rbegin(), open.rend(), [](auto& name) { return !name.empty(); });
  // A known layout says that the last column is a feature.
  if (last == open.rend() || (heading.layout && lists(heading.layout->columns, *last))) {
    throw Error(fmt::format("{} has no label column; name one with {}. {}", heading.input,
                            option_name("label"), offer_label_from_file()));
  }
  const std::size_t place = open.rend() - last - 1;
  if (heading.ends_with_label) return {.fine = place, .basis = LabelBasis::arff};
  const auto named =
      suits_last_label(*last) ? last : std::find_if(last, open.rend(), is_plain_label_name);
  if (named != open.rend()) {
    return {.fine = open.rend() - named - 1, .basis = LabelBasis::unusual_name};
  }
  return {.fine = place,
          .basis = heading.first_row.empty() ? LabelBasis::last : LabelBasis::no_header};
}

}  // namespace

std::string offer_label_from_file() {
  return fmt::format("If each file or folder is one class, give {}",
                     option_name("label-from-file"));
}

Labels find_labels(const Heading& heading, const Names& columns) {
  if (const Layout* layout = heading.layout) {
    const Place coarse = find_first(columns, layout->coarse_label);
    if (const Place fine = find_first(columns, layout->label)) return {fine, coarse};
    if (coarse) return {coarse};
  }
  const Place fine = find_usual_label(columns);
  for (std::size_t column = 0; column < columns.size() && !fine && heading.layout; ++column) {
    if (!columns[column].empty() && lists(heading.layout->label, heading.fields[column].stands_for))
      return {column};
  }
  const Names plain = {"label", "class"};
  return {fine, fine && !lists(plain, columns[*fine]) ? find_first(columns, plain) : std::nullopt};
}

Labels choose_labels(const Heading& heading, const ReadOptions& options,
                     const std::set<std::size_t>& ruled_out, bool is_required) {
  if (options.label_from_file && !heading.is_batch) return {.basis = LabelBasis::file};
  const Names columns = heading.names();
  Names open = columns;
  for (const std::size_t column : ruled_out) open[column].clear();
  const Labels usual = find_labels(heading, open);
  if (!options.label.empty()) {
    const std::size_t given = require_column(columns, options.label, option_name("label"));
    if (ruled_out.contains(given)) {
      throw UsageError(fmt::format("{} {}: the column has another use already, or is dropped",
                                   option_name("label"), shown(options.label)));
    }
    return {given, given == usual.fine ? usual.coarse : std::nullopt, LabelBasis::option};
  }
  return usual.fine || !is_required ? usual : guess_label(heading, std::move(open));
}

Place find_weights(const Names& columns) {
  return find_name(columns, exported_weight);
}

}  // namespace leanset::roles
