// Any bytes give a table or an Error, and the same one however they are cut into blocks.
// FUZZ_PREFIX is put before each input, which holds the fuzzer to one format's parser.

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>

#include "io/read.hpp"
#include "leanset/error.hpp"

namespace leanset {
namespace {

std::string table_as_text(const std::string& path, const ReadOptions& options) {
  Monitor monitor;
  Data data;
  try {
    data = read_data(Communicator(), {{path}}, options, monitor);
  } catch (const Error&) {
    return "refused";
  }
  const Table& table = data.shard.table;
  std::string text = data.summary.input_checksums.front();
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (const Column& column : table.features) {
      const Code code = column.codes[row];
      text += column.is_numeric() ? fmt::to_string(column.numbers[code]) : column.words[code];
      text += '|';
    }
    text += fmt::format("{}|{}\n", table.classes.at(table.labels[row]), table.weight(row));
  }
  return text;
}

}  // namespace
}  // namespace leanset

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const int file = memfd_create("input", 0);
  static const std::string path = fmt::format("/proc/self/fd/{}", file);
  static const char* const prefix = std::getenv("FUZZ_PREFIX");
  const std::string text = std::string(prefix == nullptr ? "" : prefix)
                               .append(reinterpret_cast<const char*>(bytes), size);
  if (ftruncate(file, 0) != 0 || pwrite(file, text.data(), text.size(), 0) < 0) std::abort();

  // With a head, the text is scattered as a compressed file's is.
  leanset::ReadOptions in_pieces{.block_bytes = 1 + size % 41};
  if (size % 2 == 0) in_pieces.head = size + 1;
  if (leanset::table_as_text(path, {}) != leanset::table_as_text(path, in_pieces)) std::abort();
  return 0;
}
