// Rows are drawn by priority sampling (Duffield, Lund and Thorup, "Priority sampling for estimation
// of arbitrary subset sums", JACM 54(6), 2007): a row's priority is its weight over a uniform
// number, and the highest are taken. The number is a hash of the row, so no rank's part matters.
//
// Each rank makes a shortlist, and every rank then takes the same rows from the best of all the
// lists. As in k-means++, each row taken lowers the priority of those near it. A distance can only
// shrink, so an old one is an upper bound, and most rows are passed over without a new one.

#include "choose/candidates.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/joined.hpp"
#include "base/random.hpp"
#include "table/cut_out.hpp"
#include "table/exchange.hpp"
#include "table/pick.hpp"
#include "table/shard.hpp"

namespace leanset {
namespace {

constexpr std::size_t rows_for_scaling = 4096;
constexpr std::size_t shortlisted_for_each_row = 4;
/// Rows that differ only beyond the scaling's limits may still be drawn.
constexpr double least_squared_distance = 1e-6;

/// It is needed for every row, and the usual powers have far quicker ways than `std::pow`.
double raised(double base, double power) {
  if (power == 0.5) return std::sqrt(base);
  if (power == 1) return base;
  return power == 2 ? base * base : std::pow(base, power);
}

/// Those with the lowest identities, which are a random sample of the distinct rows.
Table sample_for_scaling(const Communicator& comm, const Table& shard,
                         std::span<const std::uint64_t> identities) {
  std::map<std::uint64_t, Row> lowest;
  for (Row row = 0; row < shard.rows(); ++row) {
    if (lowest.size() == rows_for_scaling && identities[row] >= lowest.rbegin()->first) continue;
    lowest.emplace(identities[row], row);
    if (lowest.size() > rows_for_scaling) lowest.erase(std::prev(lowest.end()));
  }
  std::vector<std::array<std::uint64_t, 2>> keys;
  keys.reserve(lowest.size());
  for (const auto& [identity, row] : lowest)
    keys.push_back({identity, static_cast<std::uint64_t>(shard.source_rows[row])});
  auto all = joined(comm.all_gather(keys));
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all, {}, [](const auto& key) { return key[0]; }).begin(),
            all.end());
  all.resize(std::min(all.size(), rows_for_scaling));
  std::vector<Row> rows;
  for (const auto& key : keys) {
    if (std::ranges::binary_search(all, key)) rows.push_back(lowest[key[0]]);
  }
  return gather_rows(comm, shard, rows);
}

}  // namespace

struct CandidateRows::Entry {
  /// The weight over the uniform number.
  double chance;
  double priority;
  std::uint64_t identity;
  DrawnRow place;
  DistanceBound distance;

  void set_priority(double power) {
    priority =
        power == 0 ? chance : chance * raised(distance.squared + least_squared_distance, power / 2);
  }
  /// The squared distance below which the priority is surely under `least`.
  float distance_for(double least, double power) const {
    return static_cast<float>(
        std::min(0.999 * raised(least / chance, 2 / power) - least_squared_distance, 1e30));
  }
  bool operator<(const Entry& other) const {
    return std::tie(priority, identity, other.place.source_row) <
           std::tie(other.priority, other.identity, place.source_row);
  }
};

/// The entries with the highest priorities, one for each identity.
class CandidateRows::Shortlist {
 public:
  explicit Shortlist(std::size_t length) : length_(length) {}

  /// No entry with a lower priority can stay.
  double least() const { return least_; }
  bool has_seen(std::uint64_t identity) const { return seen_.contains(identity); }
  /// Of copies, the first must come first.
  void offer(const Entry& entry) {
    if (entry.priority < least_ || !seen_.insert(entry.identity).second) return;
    entries_.push_back(entry);
    if (entries_.size() > length_ + length_ / 4) trim();
  }
  std::vector<Entry> entries() && {
    trim();
    return std::move(entries_);
  }

 private:
  void trim() {
    if (entries_.size() <= length_) return;
    std::nth_element(entries_.begin(), entries_.begin() + length_ - 1, entries_.end(),
                     [](const Entry& a, const Entry& b) { return b < a; });
    entries_.resize(length_);
    least_ = entries_.back().priority;
  }

  std::size_t length_;
  double least_ = 0;
  std::vector<Entry> entries_;
  std::unordered_set<std::uint64_t> seen_;
};

CandidateRows::CandidateRows(const Communicator& comm, Table shard,
                             std::vector<std::uint64_t> identities, std::uint64_t seed,
                             std::size_t most_points)
    : comm_(comm),
      table_(std::move(shard)),
      identities_(std::move(identities)),
      scaling_(sample_for_scaling(comm, table_, identities_)),
      scaled_(scaling_, table_),
      points_(scaling_.width()),
      most_points_(most_points),
      distances_(table_.rows()),
      seed_(seed) {}

void CandidateRows::exclude(std::span<const std::uint64_t> identities) {
  taken_.insert(identities.begin(), identities.end());
}

void CandidateRows::add_point(const float* point) {
  if (points_.size() < most_points_) points_.add(point);
}

void CandidateRows::add_points(const Table& rows, std::span<const Row> order) {
  const std::vector<float> points = ScaledTable(scaling_, rows).locate(order);
  for (std::size_t at = 0; at < order.size(); ++at)
    add_point(points.data() + at * scaling_.width());
}

std::vector<CandidateRows::Entry> CandidateRows::own_shortlist(std::size_t length,
                                                               const WeightOf& weight_of,
                                                               double power) {
  constexpr std::size_t block_rows = 128;
  const std::uint64_t salt = Random(seed_, taken_.size()).bits();
  const int rank = comm_.rank();
  Shortlist shortlist(length);
  std::vector<Entry> hopeful;
  std::vector<Row> rows;
  const auto offer_hopeful = [&] {
    const std::vector<float> points = scaled_.locate(rows);
    for (std::size_t at = 0; at < rows.size(); ++at) {
      Entry& entry = hopeful[at];
      if (shortlist.has_seen(entry.identity)) continue;
      points_.tighten(points.data() + at * scaling_.width(), entry.distance,
                      entry.distance_for(shortlist.least(), power));
      distances_[rows[at]] = entry.distance;
      entry.set_priority(power);
      shortlist.offer(entry);
    }
    hopeful.clear();
    rows.clear();
  };
  for (Row row = 0; row < table_.rows(); ++row) {
    const float weight = weight_of(row);
    if (weight <= 0) continue;
    const std::uint64_t identity = identities_[row];
    const double uniform = static_cast<double>((scramble(identity ^ salt) >> 11) + 1) * 0x1p-53;
    Entry entry{
        weight / uniform, 0, identity, {table_.source_rows[row], rank, row}, distances_[row]};
    entry.set_priority(power);
    if (entry.priority < shortlist.least() || taken_.contains(identity)) continue;
    if (power == 0) {
      shortlist.offer(entry);
      continue;
    }
    hopeful.push_back(entry);
    rows.push_back(row);
    if (rows.size() == block_rows) offer_hopeful();
  }
  offer_hopeful();
  return std::move(shortlist).entries();
}

std::vector<DrawnRow> CandidateRows::draw(std::size_t count, const WeightOf& weight_of,
                                          double power) {
  if (count == 0) return {};
  const std::size_t length = power == 0 ? count : count * shortlisted_for_each_row;
  const std::vector<Entry> own = own_shortlist(length, weight_of, power);
  std::vector<Row> own_rows;
  own_rows.reserve(own.size());
  for (const Entry& entry : own) own_rows.push_back(entry.place.row);
  std::vector<Entry> entries = joined(comm_.all_gather(own));
  const std::vector<float> points = joined(comm_.all_gather(scaled_.locate(own_rows)));

  // A heap of the best entries of all ranks.
  const auto is_lower = [&](std::size_t a, std::size_t b) { return entries[a] < entries[b]; };
  std::vector<std::size_t> heap(entries.size());
  std::iota(heap.begin(), heap.end(), 0);
  std::sort(heap.rbegin(), heap.rend(), is_lower);
  heap.erase(
      std::ranges::unique(heap, {}, [&](std::size_t at) { return entries[at].identity; }).begin(),
      heap.end());
  heap.resize(std::min(heap.size(), length));
  std::ranges::make_heap(heap, is_lower);

  std::vector<DrawnRow> drawn;
  while (drawn.size() < count && !heap.empty()) {
    std::ranges::pop_heap(heap, is_lower);
    Entry& entry = entries[heap.back()];
    const float* const point = points.data() + heap.back() * scaling_.width();
    if (power != 0 && entry.distance.compared < points_.size()) {
      points_.tighten(point, entry.distance, 0);
      entry.set_priority(power);
      std::ranges::push_heap(heap, is_lower);
      continue;
    }
    drawn.push_back(entry.place);
    taken_.insert(entry.identity);
    add_point(point);
    heap.pop_back();
  }
  return drawn;
}

Table gather_rows(const Communicator& comm, const Table& shard, std::span<const Row> rows) {
  Table own = cut_out(shard, rows);
  own.metadata.clear();
  Table whole = replicate(comm, in_rank_order(comm, std::move(own)));
  std::vector<Row> order = all_rows(whole).rows;
  std::ranges::sort(order, {}, [&](Row row) { return whole.source_rows[row]; });
  return take_rows_on_host(comm, std::move(whole), order);
}

}  // namespace leanset
