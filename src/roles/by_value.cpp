#include "roles/by_value.hpp"

#include <arpa/inet.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "base/joined.hpp"
#include "base/names.hpp"
#include "base/number_text.hpp"
#include "base/random.hpp"
#include "base/sort.hpp"
#include "base/time_text.hpp"

namespace leanset::roles {
namespace {

// Whether the rows hold each of as many consecutive whole numbers, in whatever order. The sum
// of the values' hashes is compared with that of the wanted numbers', so no rank needs all values.
bool numbers_the_rows(const Communicator& comm, const Column& column, std::int64_t rows) {
  const auto values = column.numbers.span().subspan(1);
  const bool plausible =
      values.size() == column.codes.size() && std::ranges::all_of(values, is_whole);
  if (comm.sum(!plausible) > 0 || rows < fewest_to_judge) return false;
  const double least =
      std::ranges::min(comm.all_gather_one(values.empty() ? HUGE_VAL : values.front()));
  if (least != 0 && least != 1) return false;
  std::uint64_t difference = 0;
  for (const double value : values) difference += scramble(std::min(value - least, 0x1p62));
  const Run part = comm.part_of(rows);
  for (std::uint64_t row = part.first; row < part.end(); ++row) difference -= scramble(row);
  std::uint64_t total = 0;
  for (const std::uint64_t each : comm.all_gather_one(difference)) total += each;
  return total == 0;
}

// Ranks compare hashes, each its own part of them, since the words may be too many for one rank.
std::int64_t count_distinct_words(const Communicator& comm, std::span<const WordCount> words) {
  std::vector<std::vector<std::uint64_t>> outgoing(comm.size());
  for (const auto& [word, rows] : words) {
    const std::uint64_t hash = XXH3_64bits(word.data(), word.size());
    outgoing[scale_bits(hash, comm.size())].push_back(hash);
  }
  std::vector<std::uint64_t> mine = joined(comm.all_to_all(outgoing));
  sort_keys(mine);
  return comm.sum(std::unique(mine.begin(), mine.end()) - mine.begin());
}

// The endings are those of captures and tables, and not of what a client may fetch.
bool is_data_file(std::string_view value) {
  constexpr std::array<std::string_view, 11> endings = {"pcap",    "pcapng",  "cap",  "binetflow",
                                                        "log",     "labeled", "csv",  "tsv",
                                                        "parquet", "arff",    "jsonl"};
  if (value.ends_with(".gz")) value.remove_suffix(3);
  const std::size_t dot = value.rfind('.');
  return dot != std::string_view::npos &&
         std::ranges::count(endings, lower_case(value.substr(dot + 1))) > 0;
}

}  // namespace

bool is_address(std::string_view value) {
  if (value.find_first_of(".:-") == std::string_view::npos) return false;
  const auto parses = [](int family, std::string_view text) {
    in6_addr address{};
    return inet_pton(family, std::string(text).c_str(), &address) == 1;
  };
  // An IPv4 address may have a port, or be the start of a flow's id.
  if (parses(AF_INET, value.substr(0, value.find_first_of(":-/ "))) || parses(AF_INET6, value)) {
    return true;
  }
  constexpr std::size_t mac_length = 17;
  for (std::size_t at = 0; at < value.size(); ++at) {
    const auto c = static_cast<unsigned char>(value[at]);
    if (at % 3 == 2 ? c != ':' && c != '-' : std::isxdigit(c) == 0) return false;
  }
  return value.size() == mac_length;
}

std::optional<Finding> judge_words(const Communicator& comm, const std::string& column,
                                   std::span<const WordCount> words) {
  enum Count { cells, addresses, times, files, sentences, counts };
  std::array<std::int64_t, counts> found{};
  for (const auto& [word, rows] : words) {
    // A dash is the usual stand-in for an address or a text that a row does not have.
    if (word == "-") continue;
    found[cells] += rows;
    if (is_address(word)) {
      found[addresses] += rows;
    } else if (parse_moment(word)) {
      found[times] += rows;
    } else if (is_data_file(word)) {
      found[files] += rows;
    } else if (std::ranges::count(word, ' ') >= 3) {
      found[sentences] += rows;
    }
  }
  comm.sum_each(found);
  const auto nearly_all = [&](std::int64_t count) { return 10 * count > 9 * found[cells]; };
  if (nearly_all(found[addresses])) return usual_finding(column, FindingKind::address);
  if (nearly_all(found[times])) return usual_finding(column, FindingKind::timestamp);
  if (nearly_all(found[files])) return usual_finding(column, FindingKind::capture);

  const std::int64_t distinct = count_distinct_words(comm, words);
  if (distinct < fewest_to_judge) return std::nullopt;
  if (2 * found[sentences] > found[cells] && 10 * distinct > found[cells]) {
    return usual_finding(column, FindingKind::free_text);
  }
  if (!nearly_all(distinct)) return std::nullopt;
  return Finding{column, FindingKind::id, "an id or free text: nearly every row has its own value"};
}

Findings find_row_numbers(const Communicator& comm, const Plan& plan, const Table& table) {
  if (table.features.empty()) return {};
  const Column& first = table.features.front();
  if (first.name != plan.columns.front() || !first.is_numeric() || plan.keeps(first.name) ||
      !numbers_the_rows(comm, first, comm.sum(std::ssize(table.labels)))) {
    return {};
  }
  return {usual_finding(first.name, FindingKind::row_number)};
}

std::vector<std::size_t> count_different(const Communicator& comm,
                                         const std::vector<Column>& columns, std::size_t cap) {
  // Each rank gives the smallest values of each column, padded with infinities.
  std::vector<double> mine(columns.size() * cap, HUGE_VAL);
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    if (!column.is_numeric()) continue;
    std::copy_n(column.numbers.begin() + 1, std::min(cap, column.numbers.size() - 1),
                mine.begin() + index * cap);
  }
  const std::vector<std::vector<double>> all = comm.all_gather(mine);
  std::vector<std::size_t> counts;
  counts.reserve(columns.size());
  for (std::size_t index = 0; index < columns.size(); ++index) {
    std::vector<double> values = {HUGE_VAL};
    for (const auto& part : all)
      values.insert(values.end(), &part[index * cap], &part[index * cap] + cap);
    std::ranges::sort(values);
    const std::size_t numbers = std::unique(values.begin(), values.end()) - values.begin() - 1;
    const Column& column = columns[index];
    counts.push_back(std::min(cap, column.is_numeric() ? numbers : column.words.size() - 1));
  }
  return counts;
}

}  // namespace leanset::roles
