// Any bytes give a table or an Error, and the same one however they are cut into blocks.
// FUZZ_PREFIX is put before each input, which holds the fuzzer to one format's parser.
// With FUZZ_TAR, each byte 0x1e ends a member of a tar file.

#include <archive.h>
#include <archive_entry.h>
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

std::string as_tar(std::string_view text) {
  std::string bytes(2048 * (text.size() + 2), '\0');
  std::size_t size = 0;
  archive* const writer = archive_write_new();
  archive_write_set_format_ustar(writer);
  archive_write_set_bytes_per_block(writer, 0);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
  for (int number = 0; !text.empty(); ++number) {
    const std::string_view member = text.substr(0, text.find('\x1e'));
    text.remove_prefix(std::min(text.size(), member.size() + 1));
    archive_entry* const entry = archive_entry_new();
    archive_entry_set_pathname(entry,
                               fmt::format("{}.{}", number, number % 2 ? "csv" : "txt").c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(member));
    archive_write_header(writer, entry);
    archive_write_data(writer, member.data(), member.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  bytes.resize(size);
  return bytes;
}

}  // namespace
}  // namespace leanset

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const int file = memfd_create("input", 0);
  static const std::string path = fmt::format("/proc/self/fd/{}", file);
  static const char* const prefix = std::getenv("FUZZ_PREFIX");
  std::string text = std::string(prefix == nullptr ? "" : prefix)
                         .append(reinterpret_cast<const char*>(bytes), size);
  if (std::getenv("FUZZ_TAR") != nullptr) text = leanset::as_tar(text);
  if (ftruncate(file, 0) != 0 || pwrite(file, text.data(), text.size(), 0) < 0) std::abort();

  // With a head, the text is scattered as a compressed file's is.
  leanset::ReadOptions in_pieces{.block_bytes = 1 + size % 41};
  if (size % 2 == 0) in_pieces.head = size + 1;
  if (leanset::table_as_text(path, {}) != leanset::table_as_text(path, in_pieces)) std::abort();
  return 0;
}
