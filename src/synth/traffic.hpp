#pragma once

#include <array>
#include <string_view>

#include "base/random.hpp"
#include "leanset/table.hpp"

namespace leanset::synthetic {

// Each list is in byte order, as a dictionary must be, but for the normal class, which is first.
inline constexpr std::array<std::string_view, 5> class_names = {"Normal", "DoS", "Probe", "R2L",
                                                                "U2R"};
inline constexpr std::array<std::string_view, 3> protocol_names = {"icmp", "tcp", "udp"};
inline constexpr std::array<std::string_view, 4> state_names = {"closed", "half_open", "rejected",
                                                                "reset"};
inline constexpr std::array<std::string_view, 20> service_names = {
    "auth", "dns", "echo", "finger",  "ftp", "ftp_data", "http", "https", "imap",   "irc",
    "ldap", "ntp", "pop3", "private", "rdp", "smb",      "smtp", "ssh",   "telnet", "x11"};

enum Protocol { icmp, tcp, udp };
enum State { closed, half_open, rejected, reset };

/// The few hidden quantities from which a flow's 41 features follow. Real traffic, too, fills
/// thin clusters of its feature space.
struct Flow {
  ClassId label;
  Protocol protocol;
  int service;
  State state;
  double seconds;
  double bytes_sent;
  double bytes_received;
  double recent_flows;  ///< to the same host, just before
  double host_flows;    ///< to the same host, over a longer time
  double scatter;       ///< the share of those that went to other services
  double failures;      ///< the share of those that failed
  int actions;          ///< sensitive things done in the session
  int failed_logins;
  bool privileged;
};

Flow draw_flow(Random& random);

}  // namespace leanset::synthetic
