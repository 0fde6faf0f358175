#include "io/text/text_source.hpp"

#include <numeric>

#include "io/text/blocks.hpp"
#include "io/text/rows.hpp"

namespace leanset::io {
namespace {

class TextSource final : public Source {
 public:
  TextSource(const Communicator& comm, const FileLocation& file, const SourceOptions& options)
      : comm_(comm), options_(options), reader_(comm, file, options) {}

  std::optional<Header> next_table() override {
    std::optional<TextHeader> header = reader_.next_header();
    if (!header) return std::nullopt;
    header_ = std::move(*header);
    splitter_ = std::make_unique<RowSplitter>(header_, options_);
    return static_cast<const Header&>(header_);
  }

  std::optional<std::int64_t> read_round(std::optional<std::int64_t> most_rows,
                                         const BatchSink& use) override {
    const std::optional<TextBlock> block = reader_.next_block(options_.block_bytes, most_rows);
    if (!block) return std::nullopt;
    return splitter_->split(comm_, *block, use);
  }

  bool has_more_rows() override { return reader_.has_more_rows(); }

  std::uint64_t checksum() const override {
    const std::vector<std::uint64_t> parts = comm_.all_gather_one(splitter_->checksum());
    return std::reduce(parts.begin(), parts.end(), reader_.header_checksum());
  }

  std::size_t expected_rows() const override { return reader_.expected_rows(); }
  std::int64_t size() const override { return reader_.size(); }

 private:
  const Communicator& comm_;
  SourceOptions options_;
  BlockReader reader_;
  TextHeader header_;
  std::unique_ptr<RowSplitter> splitter_;
};

}  // namespace

std::unique_ptr<Source> open_text_source(const Communicator& comm, const FileLocation& file,
                                         const SourceOptions& options) {
  return std::make_unique<TextSource>(comm, file, options);
}

}  // namespace leanset::io
