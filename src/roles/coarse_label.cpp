#include "roles/coarse_label.hpp"

#include <algorithm>
#include <numeric>

#include "roles/classes.hpp"

namespace leanset::roles {

bool is_blank_label(std::string_view label) {
  return label.find_first_not_of("- ") == std::string_view::npos;
}

Column fill_from_coarse(const Communicator& comm, const Column& fine, const Column& coarse) {
  std::vector<std::uint8_t> is_blank(fine.words.size());
  std::ranges::transform(fine.words, is_blank.begin(), is_blank_label);
  // The coarse words are numbered after the fine ones.
  const Code first_coarse = fine.words.size();
  std::vector<Code> places(fine.codes.size());
  std::vector<std::int64_t> rows(first_coarse + coarse.words.size());
  fine.codes.visit([&](auto codes) {
    for (std::size_t row = 0; row < codes.size(); ++row) {
      const Code other = is_blank[codes[row]] ? coarse.codes[row] : missing_code;
      ++rows[places[row] = other == missing_code ? codes[row] : first_coarse + other];
    }
  });
  comm.sum_each(rows);
  Names words(rows.size());
  for (Code place = 0; place < words.size(); ++place) {
    if (rows[place] == 0) continue;
    words[place] = place < first_coarse ? fine.words[place] : coarse.words[place - first_coarse];
  }
  Column filled = nominal_column(fine.name, words);
  const Codes code_of_place = filled.codes;
  filled.codes = code_of_place.visit([&](auto codes) {
    return Codes::make(filled.words.size(), places.size(),
                       [&](std::size_t row) { return codes[places[row]]; });
  });
  return filled;
}

Refinement find_refinement(const Communicator& comm, const Column& fine, const Column& coarse) {
  Refinement found{.coarse = Names(fine.words.size())};
  if (std::max(fine.words.size(), coarse.words.size()) > most_classes + 1) return found;
  Grid<std::int64_t> rows({fine.words.size(), coarse.words.size()});
  fine.codes.visit([&](auto fine_codes) {
    coarse.codes.visit([&](auto coarse_codes) {
      for (std::size_t row = 0; row < fine_codes.size(); ++row) {
        rows(fine_codes[row], coarse_codes[row]) += coarse_codes[row] != missing_code;
      }
    });
  });
  comm.sum_each(rows.values);

  std::vector<std::int64_t> totals(coarse.words.size());
  for (std::size_t code = 0; code < fine.words.size(); ++code) {
    const std::span<const std::int64_t> own = rows.slice(code);
    const auto most = std::ranges::max_element(own);
    const std::int64_t all = std::reduce(own.begin(), own.end());
    if (20 * *most >= 19 * all) found.coarse[code] = coarse.words[most - own.begin()];
    found.stray_rows += all - *most;
    std::ranges::transform(totals, own, totals.begin(), std::plus());
  }
  // If attacks are rare, any column fits nearly all rows. So the smallest class sets the limit.
  std::erase(totals, 0);
  found.holds = !totals.empty() && 100 * found.stray_rows <= std::ranges::min(totals);
  return found;
}

}  // namespace leanset::roles
