#include "synth/traffic.hpp"

#include <algorithm>
#include <cmath>

namespace leanset::synthetic {
namespace {

enum Class : ClassId { normal, dos, probe, r2l, u2r };

/// One sort of traffic. Times, sizes and loads are typical values, as powers of two; a negative
/// one stands for none.
struct Kind {
  int share;  ///< of 10,000 flows
  Class label;
  Protocol protocol;
  std::string_view service;  ///< "" for any
  State state;
  /// Its servers or tools, each a cluster of its own. A few are common and most are rare, so
  /// learning goes on as the rows grow.
  int variants;
  /// How far, in powers of two, flows stray from their variant. At 0 they repeat exactly.
  double spread;
  double seconds, sent, received, load;
  double scatter, failures, actions, failed_logins, privileged;
};

// clang-format off
constexpr std::array<Kind, 24> kinds = {{
  // share                             variants spread  seconds sent received load  scatter failures actions logins privileged
  {2300, normal, tcp,  "http",     closed,    400, 0.9,  -9,  8.0, 11.0, 3.0,  0.00, 0.01, 0.02, 0.00, 0.000},
  { 800, normal, tcp,  "https",    closed,    300, 1.0,   1,  9.5, 13.0, 2.5,  0.00, 0.01, 0.00, 0.00, 0.000},
  { 600, normal, tcp,  "smtp",     closed,    100, 0.8,  -1, 10.0,  8.4, 1.0,  0.10, 0.01, 0.02, 0.00, 0.000},
  { 600, normal, udp,  "dns",      closed,    200, 0.0,  -9,  5.5,  6.6, 6.0,  0.02, 0.00, 0.00, 0.00, 0.000},
  { 400, normal, tcp,  "ftp_data", closed,    150, 1.4,  -1, 11.0, -9.0, 2.0,  0.15, 0.01, 0.05, 0.00, 0.000},
  { 130, normal, tcp,  "ssh",      closed,     60, 1.3,   6, 10.5, 13.0, 0.5,  0.20, 0.02, 0.50, 0.05, 0.015},
  {  90, normal, tcp,  "ftp",      closed,     40, 1.0,   3,  8.5, 10.5, 0.5,  0.20, 0.02, 0.50, 0.05, 0.000},
  { 150, normal, tcp,  "",         rejected,  200, 0.5,  -9,  6.0, -9.0, 2.0,  0.10, 0.15, 0.00, 0.00, 0.000},
  { 150, normal, udp,  "",         closed,    200, 0.6,  -9,  6.0,  7.0, 3.0,  0.10, 0.00, 0.00, 0.00, 0.000},
  {  80, normal, icmp, "echo",     closed,     30, 0.3,  -9,  5.5, -9.0, 1.5,  0.05, 0.00, 0.00, 0.00, 0.000},
  {1900, dos,    icmp, "echo",     closed,     12, 0.0,  -9, 10.0, -9.0, 9.5,  0.00, 0.00, 0.00, 0.00, 0.000},
  {1150, dos,    tcp,  "",         half_open, 900, 0.0,  -9, -9.0, -9.0, 7.5,  0.90, 1.00, 0.00, 0.00, 0.000},
  { 400, dos,    tcp,  "http",     closed,     80, 0.8,  -2, 12.5, 12.5, 5.5,  0.00, 0.05, 0.30, 0.00, 0.000},
  { 100, dos,    tcp,  "http",     reset,      40, 0.9,   5,  8.0,  9.0, 4.0,  0.00, 0.20, 0.00, 0.00, 0.000},
  {  50, dos,    udp,  "private",  closed,     20, 0.4,  -9,  5.0, -9.0, 5.5,  0.20, 0.00, 0.00, 0.00, 0.000},
  { 400, probe,  tcp,  "",         rejected,   60, 0.7,  -9,  9.0, -9.0, 5.0,  0.80, 0.85, 0.00, 0.00, 0.000},
  { 280, probe,  icmp, "echo",     closed,     60, 0.4,  -9,  3.8, -9.0, 1.0,  0.05, 0.00, 0.00, 0.00, 0.000},
  { 120, probe,  udp,  "",         closed,    200, 0.7,  -9,  3.0, -9.0, 4.0,  0.65, 0.00, 0.00, 0.00, 0.000},
  { 100, probe,  tcp,  "",         reset,     200, 1.0,   8,  1.0, -9.0, 0.5,  0.60, 0.60, 0.00, 0.00, 0.000},
  {  80, r2l,    tcp,  "ftp_data", closed,     40, 1.0,   2, 15.0, -9.0, 0.5,  0.05, 0.01, 0.40, 0.00, 0.000},
  {  60, r2l,    tcp,  "ssh",      reset,      30, 0.6,   1,  7.0,  7.5, 1.5,  0.05, 0.35, 0.30, 0.80, 0.000},
  {  35, r2l,    tcp,  "ftp",      closed,     30, 0.9,   2, 10.0, 11.5, 0.5,  0.10, 0.02, 0.90, 0.15, 0.010},
  {  18, u2r,    tcp,  "ssh",      closed,     25, 1.1,   7, 11.0, 12.5, 0.3,  0.05, 0.02, 0.85, 0.10, 0.650},
  {   7, u2r,    tcp,  "ftp_data", closed,     10, 0.8,  -1, -9.0, 12.0, 1.0,  0.05, 0.01, 0.60, 0.00, 0.400},
}};
// clang-format on

constexpr int total_share = 10000;
constexpr auto kind_at = [] {
  std::array<std::uint8_t, total_share> table{};
  std::size_t place = 0;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    for (int i = 0; i < kinds[kind].share; ++i) table.at(place++) = kind;
  }
  return table;
}();
static_assert(kind_at.back() == kinds.size() - 1, "the shares must add up to total_share");

/// Nearly normal, with mean 0 and deviation 1: the sum of four uniform draws.
double near_normal(Random& random) {
  const std::uint64_t bits = random.bits();
  const auto sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
  return (static_cast<double>(sum) - 131070) / 37837;
}

/// 2^x, straight between whole powers and rounded down. `exp2` differs between machines.
double whole_power(double x) {
  if (x < 0) return 0;
  const int exponent = static_cast<int>(x);
  return static_cast<double>(static_cast<std::int64_t>((1 + x - exponent) * (1LL << exponent)));
}

/// A geometric count: one more with this chance each time.
int streak(Random& random, double chance) {
  int count = 0;
  while (chance > 0 && random.uniform() < chance) ++count;
  return count;
}

}  // namespace

Flow draw_flow(Random& random) {
  const std::size_t kind_number = kind_at[random.below(total_share)];
  const Kind& kind = kinds[kind_number];
  // The variant's stream knows no seed, so every seed samples the same network.
  const double place = random.uniform();
  Random variant(kind_number, static_cast<int>(place * place * place * kind.variants));

  const auto stray = [&] { return kind.spread == 0 ? 0 : kind.spread * near_normal(random); };
  // An attack tool sends the same bytes at the same pace every time: a signature to be learnt.
  const double freedom = kind.label == normal ? 1 : 0;
  const double volume = 0.8 * near_normal(variant) + 0.6 * freedom * stray();
  const double reply = near_normal(variant) + stray();
  const double load = 0.6 * near_normal(variant) + freedom * stray();
  const double habit = 0.25 * near_normal(variant) + 0.05 * load;
  const double history = kind.load + 3.5 + near_normal(variant) + stray();
  const bool broken = kind.spread > 0 && kind.protocol == tcp && random.below(100) == 0;
  const auto service = kind.service.empty()
                           ? variant.below(service_names.size())
                           : std::ranges::find(service_names, kind.service) - service_names.begin();
  return {.label = kind.label,
          .protocol = kind.protocol,
          .service = static_cast<int>(service),
          .state = broken ? reset : kind.state,
          .seconds = whole_power(kind.seconds + reply),
          .bytes_sent = whole_power(kind.sent + volume),
          .bytes_received = whole_power(kind.received + 0.5 * volume + reply),
          .recent_flows = std::clamp(whole_power(kind.load + load), 1.0, 511.0),
          .host_flows = std::clamp(whole_power(history), 1.0, 255.0),
          .scatter = std::clamp(kind.scatter * (1 + habit), 0.0, 1.0),
          .failures = std::clamp(kind.failures * (1 + habit), 0.0, 1.0),
          .actions = streak(random, kind.actions),
          .failed_logins = streak(random, kind.failed_logins),
          .privileged = random.uniform() < kind.privileged};
}

}  // namespace leanset::synthetic
