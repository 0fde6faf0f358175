#pragma once

#include <cstddef>
#include <optional>
#include <set>

#include "leanset/data.hpp"
#include "roles/heading.hpp"
#include "roles/layouts.hpp"
#include "roles/plan.hpp"

// Which columns hold the labels and the weights, by their names and places.

namespace leanset::roles {

/// What exports call the label and the weights.
inline constexpr const char* exported_label = "class";
inline constexpr const char* exported_weight = "sample_weight";
/// A CSV export puts this before a category that is a number, so that every reader takes it for
/// text.
inline constexpr char exported_category_mark = '_';

using Place = std::optional<std::size_t>;

struct Labels {
  Place fine;
  Place coarse;
  LabelBasis basis = LabelBasis::name;
};

/// By the layout or by a usual name. `columns` has an empty name for each that is ruled out.
Labels find_labels(const Heading& heading, const Names& columns);

/// The one that the options name, or else what `find_labels` finds. Failing those, if one
/// `is_required`, it is a guess that the values have yet to bear out.
Labels choose_labels(const Heading& heading, const ReadOptions& options,
                     const std::set<std::size_t>& ruled_out, bool is_required);

/// A sentence for a refusal, without its full stop.
std::string offer_label_from_file();

Place find_weights(const Names& columns);

}  // namespace leanset::roles
