#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "base/number_text.hpp"
#include "roles/by_value.hpp"

namespace leanset::roles {
namespace {

bool same_cells(const Column& one, const Column& other) {
  return std::ranges::equal(std::as_bytes(one.numbers.span()),
                            std::as_bytes(other.numbers.span())) &&
         std::ranges::equal(one.words, other.words) &&
         std::ranges::equal(one.codes.bytes(), other.codes.bytes());
}

// For each column, the first that has the same cells on every rank.
std::vector<std::size_t> find_originals(const Communicator& comm,
                                        const std::vector<Column>& columns) {
  std::vector<std::uint32_t> first_here;
  std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> by_hash;
  for (const Column& column : columns) {
    // Columns that differ mostly do so early, or in their dictionaries' sizes.
    const auto bytes = column.codes.bytes();
    auto& alike = by_hash[XXH3_64bits_withSeed(
        bytes.data(), std::min<std::size_t>(bytes.size(), 1 << 16), column.dictionary_size())];
    const auto same = std::ranges::find_if(
        alike, [&](std::uint32_t earlier) { return same_cells(columns[earlier], column); });
    first_here.push_back(same == alike.end() ? alike.emplace_back(first_here.size()) : *same);
  }
  const auto all = comm.all_gather(first_here);
  std::map<std::vector<std::uint32_t>, std::size_t> first_everywhere;
  std::vector<std::size_t> originals;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    std::vector<std::uint32_t> key;
    key.reserve(all.size());
    for (const auto& part : all) key.push_back(part[index]);
    originals.push_back(first_everywhere.emplace(std::move(key), index).first->second);
  }
  return originals;
}

// The label as a numeric column would hold it, so that a copy of it can be found.
Column as_numbers(const Column& label) {
  std::vector<double> numbers;
  for (const std::string& word : label.words) numbers.push_back(parse_number(word).value_or(NAN));
  std::vector<double> present(numbers.size(), NAN);
  label.codes.visit([&](auto codes) {
    for (const auto code : codes) present[code] = numbers[code];
  });
  Column column = numeric_column(label.name, present);
  const Codes code_of = column.codes;
  column.codes = Codes::make(column.dictionary_size(), label.codes.size(),
                             [&](std::size_t row) { return code_of[label.codes[row]]; });
  return column;
}

}  // namespace

// Constant columns are equal by chance, and do no harm, so they stay.
Findings find_copies(const Communicator& comm, const Plan& plan, const Table& table,
                     const Column* label, bool label_is_numbers) {
  std::vector<Column> columns;
  if (label != nullptr) columns.push_back(label_is_numbers ? as_numbers(*label) : *label);
  columns.insert(columns.end(), table.features.begin(), table.features.end());
  const std::vector<std::size_t> originals = find_originals(comm, columns);
  const std::vector<std::size_t> values = count_different(comm, columns, 2);
  Findings findings;
  for (std::size_t index = 1; index < columns.size(); ++index) {
    const std::string& name = columns[index].name;
    if (originals[index] != index && values[index] > 1 && !plan.keeps(name)) {
      findings.push_back({name, FindingKind::copy, "a copy of " + columns[originals[index]].name});
    }
  }
  return findings;
}

}  // namespace leanset::roles
