#include "table/exchange.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

namespace leanset {
namespace {

/// Some rows of a numeric column, coded against their own values.
struct Piece {
  std::vector<double> numbers;
  std::vector<Code> codes;
};

/// `new_code` is scratch space as long as the dictionary. Marks are bits, so that cutting a column
/// into a piece for each of many ranks does not cost that many passes over its dictionary.
Piece cut_piece(const Column& column, std::span<const Row> rows, std::vector<Code>& new_code) {
  Piece piece{.codes = std::vector<Code>(rows.size())};
  column.codes.visit([&](auto codes) {
    for (std::size_t at = 0; at < rows.size(); ++at) piece.codes[at] = codes[rows[at]];
  });
  std::vector<std::uint64_t> used(column.numbers.size() / 64 + 1);
  used[0] = 1 << missing_code;
  for (const Code code : piece.codes) used[code / 64] |= std::uint64_t{1} << (code % 64);
  for (std::size_t word = 0; word < used.size(); ++word) {
    for (std::uint64_t bits = used[word]; bits != 0; bits &= bits - 1) {
      const std::size_t code = word * 64 + std::countr_zero(bits);
      new_code[code] = piece.numbers.size();
      piece.numbers.push_back(column.numbers[code]);
    }
  }
  for (Code& code : piece.codes) code = new_code[code];
  return piece;
}

/// The union of the dictionaries. `new_codes` gets the place in it of each of their entries.
std::vector<double> unite(const std::vector<std::vector<double>>& dictionaries,
                          std::vector<std::vector<Code>>& new_codes) {
  struct Entry {
    double value;
    std::uint32_t source;
    Code code;
    bool operator<(const Entry& other) const { return value < other.value; }
  };
  const std::size_t sources = dictionaries.size();
  std::vector<Entry> entries;
  std::vector<std::size_t> starts{0};
  for (std::uint32_t source = 0; source < sources; ++source) {
    const auto& numbers = dictionaries[source];
    new_codes.emplace_back(numbers.size(), missing_code);
    for (Code code = 1; code < numbers.size(); ++code) {
      entries.push_back({numbers[code], source, code});
    }
    starts.push_back(entries.size());
  }
  const auto start = [&](std::size_t source) {
    return entries.begin() + starts[std::min(source, sources)];
  };
  for (std::size_t width = 1; width < sources; width *= 2) {
    for (std::size_t left = 0; left + width < sources; left += 2 * width) {
      std::inplace_merge(start(left), start(left + width), start(left + 2 * width));
    }
  }
  std::vector<double> numbers{std::numeric_limits<double>::quiet_NaN()};
  for (const Entry& entry : entries) {
    if (entry.value != numbers.back()) numbers.push_back(entry.value);
    new_codes[entry.source][entry.code] = numbers.size() - 1;
  }
  numbers.shrink_to_fit();
  return numbers;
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

Codes narrow(const std::vector<Code>& codes, std::size_t dictionary_size) {
  return Codes::make(dictionary_size, codes.size(), [&](std::size_t row) { return codes[row]; });
}

}  // namespace

Column exchange_column(const Communicator& comm, const Routes& routes, const Column& column) {
  Column arrived = column;
  if (!column.is_numeric()) {
    arrived.codes = exchange_codes(comm, routes, column);
    return arrived;
  }
  std::vector<std::vector<double>> numbers(comm.size());
  std::vector<std::vector<Code>> codes(comm.size());
  std::vector<Code> scratch(column.numbers.size());
  for (int rank = 0; rank < comm.size(); ++rank) {
    Piece piece = cut_piece(column, routes.part(routes.rows, rank), scratch);
    numbers[rank] = std::move(piece.numbers);
    codes[rank] = std::move(piece.codes);
  }
  numbers = comm.all_to_all(numbers);
  codes = comm.all_to_all(codes);

  std::vector<std::vector<Code>> new_codes;
  arrived.numbers = unite(numbers, new_codes);
  std::vector<Code> united;
  for (int rank = 0; rank < comm.size(); ++rank) {
    for (Code& code : codes[rank]) code = new_codes[rank][code];
    united.insert(united.end(), codes[rank].begin(), codes[rank].end());
  }
  arrived.codes = narrow(united, arrived.numbers.size());
  return arrived;
}

Column take_numbers(const Column& column, std::span<const Row> rows) {
  std::vector<Code> scratch(column.numbers.size());
  Piece piece = cut_piece(column, rows, scratch);
  Column taken{.name = column.name, .numbers = std::move(piece.numbers)};
  taken.codes = narrow(piece.codes, taken.numbers.size());
  return taken;
}

}  // namespace leanset
