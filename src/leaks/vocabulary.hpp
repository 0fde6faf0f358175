#pragma once

#include <string_view>

#include "roles/plan.hpp"

// Where two attacks use a port each, the port's values are those of a copy of the label. Only the
// words of the field can tell the two apart. So these lists only ever keep a column.

namespace leanset::leaks {

/// What a column's name says that it measures.
struct NameSays {
  /// An option or the layout makes it a feature.
  bool feature = false;
  /// Such as a protocol, a service or a port.
  bool category = false;
  /// Such as a size, a count or a rate. What is of the destination counts as both.
  bool quantity = false;
};

NameSays read_name(const roles::Plan& plan, const std::string& column);

/// Whether it is a protocol, a service or a connection's state.
bool is_traffic_word(std::string_view value);
/// Whether it is a common port, protocol number or time to live.
bool is_traffic_number(double value);

}  // namespace leanset::leaks
