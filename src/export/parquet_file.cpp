#include "export/parquet_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/assert.hpp"
#include "io/text/records.hpp"
#include "leanset/error.hpp"

namespace leanset {

ParquetFile::ParquetFile(const std::string& path, bool overwrite)
    : path_(path), plugin_(io::parquet_plugin(path)), scratch_(path, overwrite) {}

void ParquetFile::guarded(const auto& work) const {
  try {
    work();
  } catch (const std::exception& error) {
    throw Error(fmt::format("cannot write {}: {}", path_, error.what()));
  }
}

void ParquetFile::add(std::string_view lines) {
  constexpr std::size_t row_group_bytes = 32 << 20;
  const io::Dialect csv;
  std::string scratch;
  while (!lines.empty()) {
    const std::string_view record = lines.substr(0, io::record_length(lines, csv));
    lines.remove_prefix(record.size());
    const bool is_sound = io::split_record(io::without_line_end(record), csv, tokens_);
    LEANSET_ASSERT(is_sound && !record.empty() && (!writer_ || tokens_.size() == columns_.size()));
    if (!writer_) {
      begin();
      continue;
    }
    const bool is_utf8 = valid_utf8(record) == record;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      io::TextColumn& column = columns_[index];
      const std::string_view cell = io::token_text(tokens_[index], csv, scratch);
      is_utf8 ? column.text += cell : column.text += valid_utf8(cell);
      column.starts.push_back(column.text.size());
    }
    bytes_ += record.size();
    if (bytes_ >= row_group_bytes) end_row_group();
  }
}

// A name keeps any spaces around it, as it does in CSV. pandas cannot read one that is repeated.
void ParquetFile::begin() {
  roles::Names names;
  std::set<std::string> taken;
  for (const std::string_view token : tokens_) {
    const std::string text = io::token_text(token, {});
    const std::string name = valid_utf8(text == trim(token) ? token : text);
    std::string& unique = names.emplace_back(name);
    for (int repeat = 1; !taken.insert(unique).second; ++repeat) {
      unique = fmt::format("{}.{}", name, repeat);
    }
  }
  columns_.resize(names.size());
  guarded([&] { writer_ = plugin_.open_writer(names, scratch_.temporary_path()); });
}

void ParquetFile::end_row_group() {
  guarded([&] { writer_->add_row_group(columns_); });
  for (io::TextColumn& column : columns_) {
    column.text.clear();
    column.starts.resize(1);
  }
  bytes_ = 0;
}

void ParquetFile::write(const std::string& temporary_path, const std::string& model) {
  if (bytes_ > 0) end_row_group();
  guarded([&] { writer_->write(temporary_path, model); });
}

}  // namespace leanset
