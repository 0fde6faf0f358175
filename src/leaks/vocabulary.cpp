#include "leaks/vocabulary.hpp"

#include <algorithm>
#include <array>

#include "base/names.hpp"
#include "roles/by_name.hpp"
#include "roles/layouts.hpp"

namespace leanset::leaks {
namespace {

using roles::is_among;

// Each list has a space on both sides of each word.

/// These occur both in column names and as values.
constexpr std::string_view protocols =
    " tcp udp icmp igmp arp llc sctp gre ospf ipv http https dns ssh ftp smtp telnet ssl tls quic "
    "dhcp ntp snmp irc imap smb rdp mqtt modbus coap syn ack fin rst psh urg ece cwr ";
constexpr std::string_view other_values =
    " sf s0 s1 sh rej rsto rstr oth con int req private ecri ecoi domain domainu ftpdata pop3 echo "
    "web mail get post ";
constexpr std::string_view categories =
    " proto protocol service svc port state flags flg history method uri url query agent ";
constexpr std::string_view quantities =
    " byte packet pkt bit size len length payload header hdr seg segment win window ttl tos dur "
    "duration iat rtt jit jitter delay latency idle active rate ratio load loss error count cnt "
    "num mean avg std var variance min max sum tot total entropy fragment login logged fwd bwd "
    "temp temperature pressure voltage signal ";
/// A scan's destination ports count up, and those of two attacks are a copy of the label.
constexpr std::string_view destinations =
    " dst dest destination resp responp dp dpt dport dsport dstport ";

/// Also in the plural, and after an s or a d for the direction, as in `sbytes`.
bool is_form_of_one(std::string_view list, std::string_view word) {
  const auto is_listed = [&](std::string_view stem) {
    return is_among(list, stem) ||
           (stem.ends_with('s') && is_among(list, stem.substr(0, stem.size() - 1)));
  };
  return is_listed(word) ||
         ((word.starts_with('s') || word.starts_with('d')) && is_listed(word.substr(1)));
}

}  // namespace

NameSays read_name(const roles::Plan& plan, const std::string& column) {
  NameSays says{.feature = plan.keeps(column)};
  if (const roles::Layout* layout = plan.layout) {
    for (const auto* names : {&layout->needs, &layout->columns, &layout->nominal}) {
      says.feature |= roles::lists(*names, column);
    }
  }
  for (const std::string& word : roles::words_of(column)) {
    const bool is_destination = is_among(destinations, word);
    says.category |=
        is_destination || is_among(protocols, word) || is_form_of_one(categories, word);
    says.quantity |= is_destination || is_form_of_one(quantities, word);
  }
  return says;
}

bool is_traffic_word(std::string_view value) {
  const std::string word = loose_name(value);
  return is_among(protocols, word) || is_among(other_values, word);
}

bool is_traffic_number(double value) {
  constexpr std::array numbers = {6,   17,  21,  22,  23,  25,  53,  64,   80,   123,
                                  128, 139, 161, 255, 443, 445, 502, 1883, 3389, 8080};
  return std::ranges::count(numbers, value) > 0;
}

}  // namespace leanset::leaks
