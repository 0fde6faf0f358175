#pragma once

// The names of the archive's dimensions. Groups share them, so that their arrays line up in xarray.

namespace leanset::axis {

inline constexpr const char* actual = "actual";
inline constexpr const char* bin = "bin";
inline constexpr const char* candidate = "candidate";
inline constexpr const char* classes = "classes";
inline constexpr const char* classifiers = "classifiers";
inline constexpr const char* configurations = "configurations";
inline constexpr const char* cutoffs = "cutoffs";
inline constexpr const char* feature = "feature";
inline constexpr const char* features = "features";
inline constexpr const char* inputs = "inputs";
inline constexpr const char* labels = "labels";
inline constexpr const char* left_out = "left_out";
inline constexpr const char* models = "models";
inline constexpr const char* parameter = "parameter";
inline constexpr const char* phases = "phases";
inline constexpr const char* predicted = "predicted";
inline constexpr const char* repeat = "repeat";
inline constexpr const char* row = "row";
inline constexpr const char* series = "series";
inline constexpr const char* sizes = "sizes";
inline constexpr const char* timed = "timed";
inline constexpr const char* value = "value";
inline constexpr const char* volumes = "volumes";

}  // namespace leanset::axis
