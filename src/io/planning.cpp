#include "io/planning.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/names.hpp"
#include "base/option_name.hpp"
#include "leanset/error.hpp"
#include "roles/label_column.hpp"

namespace leanset::io {
namespace {

/// Whether the options or the names say which of its columns is the label.
bool shows_label(const Header& header, const ReadOptions& options) {
  if (options.label_from_file && !header.is_batch) return true;
  const Names names = header.names();
  if (options.label.empty()) return roles::find_labels(header, names).fine.has_value();
  return std::ranges::all_of(options.label, is_digit) || find_name(names, options.label);
}

/// A field of JSON lines may first appear in a later file.
void add_later_fields(std::vector<Header>& headers) {
  for (const Header& later : std::span(headers).subspan(1)) {
    if (later.omits_missing_cells && !later.is_batch) merge_fields(headers.front(), later.fields);
  }
}

TrainingPlan plan_from_headers(const Communicator& comm, const OpenInput& input,
                               const Header& first, ReadOptions options, bool may_guess_label) {
  if (first.fields.size() < 2) {
    const bool is_text = first.dialect.format != Format::verbatim;
    throw Error(fmt::format("{} has one column{}", first.input,
                            is_text ? ": no commas, semicolons or tabs part its lines" : ""));
  }
  std::vector<Header> headers;
  // A head may end before the later files, which then need not be readable.
  if (!input.head &&
      (first.is_batch || first.omits_missing_cells || !shows_label(first, options))) {
    headers = read_later_headers(comm, input);
  }
  for (Header& header : headers) complete_header(header, options, {}, "");
  headers.insert(headers.begin(), first);
  if (first.omits_missing_cells) add_later_fields(headers);
  const auto batch = std::ranges::find_if(headers, &Header::is_batch);
  if (batch == headers.end() && may_guess_label) {
    return {roles::plan_training(headers.front(), options)};
  }

  Header basis = *std::ranges::min_element(headers, {}, [&](const Header& header) {
    return std::pair(header.is_batch, !shows_label(header, options));
  });
  if (batch == headers.end()) return {roles::plan_training(basis, options, false), false};

  // The first batch brings the label's column, if it was picked from rows that have none.
  if (!shows_label(basis, options) && shows_label(*batch, options)) {
    const roles::Place label = roles::choose_labels(*batch, options, {}, true).fine;
    basis.fields.push_back({.name = batch->fields[label.value_or(0)].name});
  }
  // What only a batch has is left out in any case.
  std::erase_if(options.drop, [&](const std::string& name) {
    return !find_name(basis.names(), name) && find_name(batch->names(), name);
  });
  return {roles::plan_training(basis, options), false};
}

void leave_out_unshared(std::vector<Header> headers, const ReadOptions& options, Plan& plan) {
  for (Header& header : headers) {
    if (header.is_batch) continue;
    complete_header(header, options, plan.columns, plan.label);
    const Names names = header.names();
    std::erase_if(plan.features, [&](const roles::PlannedColumn& feature) {
      if (find_name(names, feature.name)) return false;
      plan.left_out.push_back(
          {feature.name, roles::FindingKind::other_use, "not in " + header.input});
      return true;
    });
    if (plan.features.empty()) {
      throw Error(fmt::format("{}: no feature of {} is in all the files up to {}",
                              option_name("shared-columns"), plan.input, header.input));
    }
  }
}

}  // namespace

TrainingPlan plan_input(const Communicator& comm, const OpenInput& input, const Header& first,
                        const ReadOptions& options, bool may_guess_label,
                        std::span<const Input> compared) {
  if (options.label_from_file && !options.label.empty()) {
    throw UsageError(fmt::format("give {} or {}, not both", option_name("label"),
                                 option_name("label-from-file")));
  }
  TrainingPlan made = plan_from_headers(comm, input, first, options, may_guess_label);
  if (!options.shared_columns) return made;
  leave_out_unshared(read_later_headers(comm, input), options, made.plan);
  for (const Input& other : compared) {
    if (other.empty()) continue;
    leave_out_unshared(read_later_headers(comm, open_input(comm, other, options, false), 0),
                       options, made.plan);
  }
  return made;
}

}  // namespace leanset::io
