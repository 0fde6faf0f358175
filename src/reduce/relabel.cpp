#include "reduce/relabel.hpp"

#include <set>

#include "table/counts.hpp"

namespace leanset {
namespace {

/// One bin of a feature, as it travels between ranks.
struct Bin {
  std::size_t feature;
  Scale scale;
  double centre;
  double lower_edge;
};

}  // namespace

std::vector<KeptFeature> fit_features(const Communicator& comm, const Table& shard,
                                      std::size_t bins, Scale scale) {
  std::vector<KeptFeature> features;
  std::vector<std::size_t> numeric;
  for (const Column& column : shard.features) {
    if (column.is_numeric()) {
      numeric.push_back(features.size());
      features.push_back({.name = column.name, .bins = Bins()});
    } else {
      features.push_back(
          {.name = column.name, .values = {column.words.begin() + 1, column.words.end()}});
    }
  }

  std::vector<Bin> owned;
  const auto fit = [&](std::size_t at, const Column& column, const Counts& counts) {
    const Bins fitted = fit_bins(column, counts, bins, scale);
    for (std::size_t bin = 0; bin < fitted.centres.size(); ++bin) {
      owned.push_back(
          {numeric[at], fitted.scale, fitted.centres[bin], bin > 0 ? fitted.edges[bin - 1] : 0});
    }
  };
  for_each_owned_feature(comm, take_features(shard, numeric), fit);

  for (const auto& part : comm.all_gather(owned)) {
    for (const Bin& bin : part) {
      std::optional<Bins>& slot = features[bin.feature].bins;
      Bins& fitted = slot ? *slot : slot.emplace();
      fitted.scale = bin.scale;
      if (!fitted.centres.empty()) fitted.edges.push_back(bin.lower_edge);
      fitted.centres.push_back(bin.centre);
    }
  }
  return features;
}

Table relabel(const Table& table, std::span<const KeptFeature> features) {
  std::set<std::string> names;
  for (const KeptFeature& feature : features) {
    if (!feature.bins) names.insert(feature.name);
  }
  Table relabelled = table;
  for (std::size_t feature = 0; feature < features.size(); ++feature) {
    const auto& bins = features[feature].bins;
    if (!bins) continue;
    Column& column = relabelled.features[feature];
    column = bin_column(column, *bins);
    while (!names.insert(column.name).second) column.name += '_';
  }
  return relabelled;
}

}  // namespace leanset
