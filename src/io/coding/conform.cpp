#include "io/coding/conform.hpp"

#include "io/coding/evidence.hpp"
#include "io/coding/settle.hpp"
#include "io/training/classes.hpp"

namespace leanset::io {

void settle_conforming(const Communicator& comm, const Plan& plan, RawTable& raw,
                       std::span<const Column> model, const DataSummary& training, Table& table) {
  const std::vector<bool> numeric = find_numeric(comm, raw.features);
  for (std::size_t index = 0; index < raw.features.size(); ++index) {
    ColumnBuilder& builder = raw.features[index];
    const auto known =
        model.empty() ? std::span<const std::string>(no_words) : model[index].words.span();
    const Array<double>& steps = plan.features[index].steps;
    table.features.push_back(!numeric[index] ? settle_nominal(comm, builder, known)
                             : steps.empty() ? settle_numeric(builder)
                                             : settle_rounded_up(builder, steps));
    table.features.back().declared = !model.empty() && model[index].declared;
  }
  table.classes = training.classes;
  assign_classes(settle_nominal(comm, raw.label, no_words), training.class_mapping, table);
}

}  // namespace leanset::io
