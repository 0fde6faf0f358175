#pragma once

#include "leanset/data.hpp"
#include "leanset/inspect.hpp"
#include "results/part.hpp"

namespace leanset {

/// Longer names are shortened in the short answer, and whole in the details.
inline constexpr std::size_t longest_name_in_caveat = 30;

void lay_out_data(const ArchiveLayout& root, Results& results);
void summarise_data(const Results& results, Summary& summary);
/// Not beside a reduction, whose own figure has these rows too.
void draw_classes(const Results& results, Figures& figures);

void lay_out_leaks(const ArchiveLayout& root, Results& results);
void summarise_leaks(const Results& results, Summary& summary);

void lay_out_test_data(const ArchiveLayout& root, Results& results);
void lay_out_unseen_labels(const ArchiveLayout& root, Results& results);
void summarise_unseen_labels(const Results& results, Summary& summary);

void lay_out_inspection(const ArchiveLayout& root, Results& results);
void summarise_inspection(const Results& results, Summary& summary);

}  // namespace leanset
