#pragma once

#include <span>
#include <vector>

#include "leanset/io/read.hpp"

namespace leanset::io {

/// Whether a column is the label in another encoding. A true feature, such as a destination port,
/// can also have one value for each class, so that alone gives only `perhaps`.
enum class LabelCode { no, perhaps, surely };

/// For each column. `label` is the nominal column that the data's classes were made from. All ranks
/// call it together.
std::vector<LabelCode> find_label_codes(const Communicator& comm, std::span<const Column> columns,
                                        const Column& label, const Data& data);

}  // namespace leanset::io
