#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "export/write.hpp"
#include "leanset/table.hpp"

namespace leanset {

std::string csv_header(const Table& table, const WriteOptions& options);

/// Declares every categorical value and class of the pieces added, in order of first appearance.
class ArffHeader {
 public:
  void add(const Table& piece);
  std::string text(const WriteOptions& options) const;

 private:
  struct Attribute {
    std::string name;
    bool numeric = false;
    std::vector<std::string> values;
    std::set<std::string> known;

    void declare(std::span<const std::string> words);
    std::string line() const;
  };

  std::vector<Attribute> features_;
  Attribute label_;
};

}  // namespace leanset
