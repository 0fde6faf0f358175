#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <string_view>
#include <system_error>
#include <vector>

#include "archive/seal.hpp"

namespace leanset {
namespace {

constexpr std::string_view seal_start = "\nleanset crc32 ";
constexpr std::streamoff seal_length = seal_start.size() + 9;

std::string seal_of(std::istream& file, std::streamoff length) {
  std::vector<char> block(1 << 18);
  uLong crc = 0;
  file.seekg(0);
  for (; length > 0 && file; length -= file.gcount()) {
    file.read(block.data(), std::min<std::streamoff>(length, std::ssize(block)));
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(block.data()), file.gcount());
  }
  return fmt::format("{}{:08x}\n", seal_start, crc);
}

}  // namespace

void append_seal(const std::string& path) {
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary | std::ios::ate);
  const std::string seal = seal_of(file, file.tellg());
  file.seekp(0, std::ios::end) << seal;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category());
}

bool seal_is_broken(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const std::streamoff length = file.seekg(-seal_length, std::ios::end).tellg();
  std::string seal(seal_length, '\0');
  file.read(seal.data(), seal_length);
  return seal.starts_with(seal_start) && seal != seal_of(file, length);
}

bool seal_is_wiped(const std::string& path, std::uint64_t hdf5_length) {
  std::ifstream file(path, std::ios::binary);
  std::string rest(seal_length + 1, '\0');
  file.seekg(static_cast<std::streamoff>(hdf5_length)).read(rest.data(), std::ssize(rest));
  return file.gcount() == seal_length && !rest.starts_with(seal_start);
}

}  // namespace leanset
