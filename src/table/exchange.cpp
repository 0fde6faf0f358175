#include "table/exchange.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "table/owners.hpp"
#include "table/unite.hpp"

namespace leanset {
namespace {

/// Some rows of a numeric column, coded against their own values.
struct ColumnPart {
  std::vector<double> numbers;
  std::vector<Code> codes;
};

/// `new_code` is scratch space as long as the dictionary. Marks are bits, so that cutting a column
/// into a part for each of many ranks does not cost that many passes over its dictionary.
ColumnPart take_part(const Column& column, std::span<const Row> rows, std::vector<Code>& new_code) {
  ColumnPart part{.codes = std::vector<Code>(rows.size())};
  column.codes.visit([&](auto codes) {
    for (std::size_t at = 0; at < rows.size(); ++at) part.codes[at] = codes[rows[at]];
  });
  std::vector<std::uint64_t> used(column.numbers.size() / 64 + 1);
  used[0] = 1 << missing_code;
  for (const Code code : part.codes) used[code / 64] |= std::uint64_t{1} << (code % 64);
  part.numbers.reserve(std::min(rows.size() + 1, column.numbers.size()));
  for (std::size_t word = 0; word < used.size(); ++word) {
    for (std::uint64_t bits = used[word]; bits != 0; bits &= bits - 1) {
      const std::size_t code = word * 64 + std::countr_zero(bits);
      new_code[code] = part.numbers.size();
      part.numbers.push_back(column.numbers[code]);
    }
  }
  for (Code& code : part.codes) code = new_code[code];
  return part;
}

Codes exchange_codes(const Communicator& comm, const Routes& routes, const Column& column) {
  return with_code_type(column.dictionary_size(), [&]<class T>(T) {
    std::vector<T> sent(routes.rows.size());
    column.codes.visit([&](auto codes) {
      std::ranges::transform(routes.rows, sent.begin(), [codes](Row row) { return codes[row]; });
    });
    return Codes(Array<T>(exchange_values<T>(comm, routes, sent)));
  });
}

}  // namespace

Routes reversed(const Communicator& comm, const Routes& routes) {
  std::vector<std::vector<std::size_t>> sent(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank)
    sent[rank] = {routes.part(routes.rows, rank).size()};
  Routes back{.starts = {0}};
  for (const auto& arrived : comm.all_to_all(sent)) {
    back.starts.push_back(back.starts.back() + arrived.front());
  }
  return back;
}

Column exchange_column(const Communicator& comm, const Routes& routes, const Column& column) {
  Column arrived = column;
  if (!column.is_numeric()) {
    arrived.codes = exchange_codes(comm, routes, column);
    return arrived;
  }
  ArraysByRank<double> numbers(comm.size());
  ArraysByRank<Code> codes(comm.size());
  std::vector<Code> scratch(column.numbers.size());
  for (int rank = 0; rank < comm.size(); ++rank) {
    ColumnPart part = take_part(column, routes.part(routes.rows, rank), scratch);
    numbers[rank] = {std::move(part.numbers)};
    codes[rank] = {std::move(part.codes)};
  }
  std::vector<Array<double>> dictionaries;
  for (const auto& from_rank : exchange_arrays(comm, numbers)) dictionaries.push_back(from_rank[0]);
  codes = exchange_arrays(comm, codes);

  const UnitedDictionary united = unite(dictionaries);
  arrived.numbers = united.numbers;
  arrived.codes = with_code_type(united.numbers.size(), [&]<class T>(T) {
    std::size_t rows = 0;
    for (const auto& from_rank : codes) rows += from_rank[0].size();
    std::vector<T> all(rows);
    T* next = all.data();
    for (int rank = 0; rank < comm.size(); ++rank) {
      const Code* const new_code = united.new_codes[rank].data();
      for (const Code code : codes[rank][0]) *next++ = static_cast<T>(new_code[code]);
    }
    return Codes(Array<T>(std::move(all)));
  });
  return arrived;
}

Column take_numbers(const Column& column, std::span<const Row> rows) {
  std::vector<Code> scratch(column.numbers.size());
  ColumnPart part = take_part(column, rows, scratch);
  Column taken{.name = column.name, .numbers = std::move(part.numbers)};
  taken.codes = narrowest(std::move(part.codes), taken.numbers.size());
  return taken;
}

}  // namespace leanset
