#include "io/coding/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/names.hpp"
#include "base/number_text.hpp"
#include "base/option_name.hpp"
#include "base/text.hpp"
#include "io/coding/kinds.hpp"
#include "io/coding/settle.hpp"
#include "leanset/error.hpp"
#include "roles/by_name.hpp"
#include "roles/classes.hpp"
#include "roles/coarse_label.hpp"
#include "roles/file_labels.hpp"
#include "table/missing.hpp"

namespace leanset::io {
namespace {

using Spelling = ColumnBuilder::Spelling;

Column settle_copy(const Communicator& comm, ColumnBuilder builder) {
  return settle_nominal(comm, builder);
}

bool holds_only_flags(const Communicator& comm, const ColumnBuilder& builder) {
  const bool does = builder.all_spelled() &&
                    std::ranges::all_of(builder.spellings(), roles::is_flag_value, &Spelling::text);
  return comm.sum(!does) == 0;
}

bool holds_normal_name(const Communicator& comm, const ColumnBuilder& builder) {
  return comm.sum(
             std::ranges::any_of(builder.spellings(), roles::is_normal_name, &Spelling::text)) > 0;
}

ColumnBuilder* find_second_label(RawTable& raw, const std::string& name) {
  const auto found = std::ranges::find(raw.second_labels, name, &ColumnBuilder::name);
  return found == raw.second_labels.end() ? nullptr : &*found;
}

/// The second labels, and the features of words whose name or values may be those of a label.
std::vector<ColumnBuilder*> possible_names(const Communicator& comm, const Plan& plan,
                                           RawTable& raw) {
  std::vector<ColumnBuilder*> builders;
  builders.reserve(raw.second_labels.size());
  for (ColumnBuilder& builder : raw.second_labels) builders.push_back(&builder);
  std::vector<std::int64_t> has_words(raw.features.size());
  std::ranges::transform(raw.features, has_words.begin(), [](const ColumnBuilder& builder) {
    return builder.kind() == Kind::nominal || builder.first_word();
  });
  comm.sum_each(has_words);
  for (std::size_t index = 0; index < has_words.size(); ++index) {
    ColumnBuilder& builder = raw.features[index];
    if (has_words[index] == 0 || plan.keeps(builder.name())) continue;
    const bool may_name_attacks = roles::is_among(
        " type kind family threat malware scenario traffic ", loose_name(builder.name()));
    if ((may_name_attacks || holds_normal_name(comm, builder)) && can_be_nominal(comm, builder)) {
      builders.push_back(&builder);
    }
  }
  return builders;
}

/// Of several columns of names, it is the coarsest that says more than the flags do.
ColumnBuilder* find_attack_names(const Communicator& comm, const Plan& plan, RawTable& raw) {
  const Column flags = settle_copy(comm, raw.label);
  const auto is_name = [](const std::string& word) {
    return !roles::is_blank_label(word) && !roles::is_flag_value(word) && !parse_number(word);
  };
  const std::int64_t rows = comm.sum(static_cast<std::int64_t>(raw.rows));
  ColumnBuilder* best = nullptr;
  std::pair<bool, std::size_t> best_rank;
  for (ColumnBuilder* const builder : possible_names(comm, plan, raw)) {
    const Column names = settle_copy(comm, *builder);
    const std::int64_t count = std::ranges::count_if(names.words, is_name);
    // A column of nearly unique words would determine any label, so it is passed over.
    if (count == 0 || 2 * count > rows || !roles::find_refinement(comm, names, flags).holds)
      continue;
    const std::pair rank(names.words.size() <= flags.words.size(), names.words.size());
    if (best == nullptr || rank < best_rank) std::tie(best, best_rank) = std::pair(builder, rank);
  }
  return best;
}

/// Makes a feature or a second label the label, and the label the coarse one.
void replace_label(ColumnBuilder& chosen, Plan& plan, RawTable& raw) {
  const std::string name = chosen.name();
  ColumnBuilder earlier = std::exchange(raw.label, chosen);
  std::erase_if(raw.features, [&](const ColumnBuilder& one) { return one.name() == name; });
  raw.second_labels = {std::move(earlier)};
  std::erase_if(plan.features, [&](const auto& one) { return one.name == name; });
  std::erase_if(plan.left_out, [&](const auto& one) { return one.column == name; });
  plan.left_out.push_back(roles::usual_finding(plan.label, roles::FindingKind::second_label));
  plan.deciding_label = plan.coarse_label = std::exchange(plan.label, name);
  plan.second_labels = {plan.coarse_label};
  plan.label_kind = Kind::unknown;
  plan.label_basis = roles::LabelBasis::values;
}

std::string find_deciding_flags(const Communicator& comm, RawTable& raw) {
  for (const ColumnBuilder& flags : raw.second_labels) {
    if (roles::is_binary_label_name(flags.name()) && holds_only_flags(comm, flags) &&
        roles::find_refinement(comm, settle_copy(comm, raw.label), settle_copy(comm, flags))
            .holds) {
      return flags.name();
    }
  }
  return "";
}

/// Whether the label's name may mean something else: a "target" may be a host, and a "category" or
/// "class" may be that of an application or a DNS record.
bool has_vague_name(const Plan& plan) {
  return plan.layout == nullptr && plan.label_kind != Kind::nominal && !plan.is_reduced &&
         (plan.label_basis == roles::LabelBasis::last ||
          (plan.label_basis == roles::LabelBasis::name &&
           roles::is_among(" target category class outcome ", loose_name(plan.label))));
}

/// Refuses a label of a vague name and no normal class, if an unrelated column is a likelier one.
void refuse_likelier_label(const Communicator& comm, const Plan& plan, RawTable& raw) {
  if (!has_vague_name(plan) || holds_normal_name(comm, raw.label)) return;
  for (const ColumnBuilder* const builder : possible_names(comm, plan, raw)) {
    const std::string& name = builder->name();
    const bool is_likelier =
        (roles::is_binary_label_name(name) && holds_only_flags(comm, *builder)) ||
        (roles::suits_last_label(name) && holds_normal_name(comm, *builder));
    if (!is_likelier || !can_be_nominal(comm, *builder)) continue;
    const Column label = settle_copy(comm, raw.label);
    const Column other = settle_copy(comm, *builder);
    // The first word is that of the missing cells.
    if (other.words.size() > 2 && !roles::find_refinement(comm, label, other).holds &&
        !roles::find_refinement(comm, other, label).holds) {
      throw Error(
          fmt::format("{}: {} and {} may each be the label, and do not agree; name one with {}",
                      plan.input, shown(name), shown(plan.label), option_name("label")));
    }
  }
}

void prefer_coarse_label(const Communicator& comm, Plan& plan, RawTable& raw) {
  ColumnBuilder* const builder = find_second_label(raw, plan.deciding_label);
  if (builder == nullptr || plan.keeps(builder->name())) return;
  const Column coarse = settle_copy(comm, *builder);
  if (!roles::normal_values(coarse.words.span(), coarse.name, plan.layout).empty() &&
      roles::find_refinement(comm, settle_copy(comm, raw.label), coarse).stray_rows > 0) {
    replace_label(*builder, plan, raw);
  }
}

}  // namespace

Names spell_file_labels(const Plan& plan, RawTable& raw, std::vector<Names> other_paths) {
  if (raw.labelled_files.empty()) return {};
  std::vector<Names> paths = std::move(other_paths);
  const std::size_t first = paths.size();
  for (const RawTable::LabelledFile& file : raw.labelled_files) paths.push_back(file.path);
  const roles::FileLabels found = roles::label_files(paths, plan.known_labels);
  for (std::size_t index = first; RawTable::LabelledFile & file : raw.labelled_files) {
    file.label = found.labels[index++];
    raw.label.spell_word(file.entry, file.label);
  }
  return found.numbered;
}

bool choose_label_by_value(const Communicator& comm, const ReadOptions& options, Plan& plan,
                           RawTable& raw) {
  if (plan.labels_by_file() || !can_be_nominal(comm, raw.label)) return false;
  const bool is_open = plan.label_basis != roles::LabelBasis::option;
  ColumnBuilder* names = nullptr;
  if (plan.coarse_label.empty() && !holds_only_flags(comm, raw.label)) {
    plan.deciding_label = find_deciding_flags(comm, raw);
    if (plan.deciding_label.empty()) refuse_likelier_label(comm, plan, raw);
  } else if (plan.coarse_label.empty() && is_open) {
    names = find_attack_names(comm, plan, raw);
    if (names != nullptr) replace_label(*names, plan, raw);
  }
  if (options.classes == "binary" && is_open) prefer_coarse_label(comm, plan, raw);
  return names != nullptr;
}

SettledLabels settle_labels(const Communicator& comm, const Plan& plan, RawTable& raw,
                            std::span<const roles::Mark> marks) {
  Column column = settle_nominal(comm, raw.label);
  Names coarse_labels(column.words.size());
  if (ColumnBuilder* const builder = find_second_label(raw, plan.deciding_label)) {
    const Column coarse = settle_nominal(comm, *builder);
    const bool has_blanks = std::ranges::count_if(column.words, roles::is_blank_label) > 1 ||
                            comm.sum(count_missing(column)) > 0;
    if (has_blanks && !plan.coarse_label.empty() && coarse.words.size() > 1) {
      column = roles::fill_from_coarse(comm, column, coarse);
    }
    coarse_labels = roles::find_refinement(comm, column, coarse).coarse;
  }

  std::vector<std::int64_t> rows(column.words.size());
  std::vector<std::int64_t> batch_rows(rows.size());
  column.codes.visit([&](auto codes) {
    for (const auto code : codes) ++rows[code];
    for (std::size_t row = 0; row < marks.size(); ++row) {
      batch_rows[codes[row]] += marks[row] != roles::Mark::none;
    }
  });
  comm.sum_each(rows);
  comm.sum_each(batch_rows);
  std::vector<roles::Label> labels;
  labels.reserve(rows.size());
  for (std::size_t code = 1; code < rows.size(); ++code) {
    labels.push_back(
        {column.words[code], rows[code], batch_rows[code] == rows[code], coarse_labels[code]});
  }
  return {std::move(column), std::move(labels)};
}

}  // namespace leanset::io
