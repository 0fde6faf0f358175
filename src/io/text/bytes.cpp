#include "io/text/bytes.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <vector>

#include "base/option_name.hpp"
#include "io/text/cells.hpp"
#include "io/text/decompress.hpp"
#include "io/text/members.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

class Converted final : public ByteSource {
 public:
  Converted(std::unique_ptr<ByteSource> source, const std::string& encoding)
      : source_(std::move(source)),
        encoding_(encoding),
        converter_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      throw UsageError(fmt::format("{} {}: not one that `iconv -l` lists", option_name("encoding"),
                                   shown(encoding)));
    }
  }
  ~Converted() override { iconv_close(converter_); }

  bool next_member() override {
    waiting_.clear();
    converted_.clear();
    iconv(converter_, nullptr, nullptr, nullptr, nullptr);
    return source_->next_member();
  }
  std::string member() const override { return source_->member(); }
  std::string name() const override { return source_->name(); }

 private:
  std::size_t read_next(std::span<char> into) override {
    while (converted_.empty() && convert_more()) {
    }
    if (converted_.empty()) flush();
    const std::size_t count = converted_.copy(into.data(), into.size());
    converted_.erase(0, count);
    return count;
  }

  // Some encodings, such as windows-1255, hold a letter back until they know that no mark follows.
  void flush() {
    converted_.resize(64);
    char* out = converted_.data();
    std::size_t out_left = converted_.size();
    iconv(converter_, nullptr, nullptr, &out, &out_left);
    converted_.resize(converted_.size() - out_left);
  }

  bool convert_more() {
    constexpr std::size_t step = 1 << 16;
    const std::size_t kept = waiting_.size();
    waiting_.resize(kept + step);
    waiting_.resize(kept + source_->read(std::span(waiting_).subspan(kept)));
    if (waiting_.empty()) return false;
    const bool cut_short = waiting_.size() == kept;

    converted_.resize(4 * waiting_.size());
    char* in = waiting_.data();
    char* out = converted_.data();
    std::size_t in_left = waiting_.size();
    std::size_t out_left = converted_.size();
    const bool stopped = iconv(converter_, &in, &in_left, &out, &out_left) == std::size_t(-1);
    if (stopped && (errno == EILSEQ || (errno == EINVAL && cut_short))) {
      throw Error(fmt::format("{}: its bytes are not {}, which {} names", name(), encoding_,
                              option_name("encoding")));
    }
    converted_.resize(converted_.size() - out_left);
    waiting_.erase(0, waiting_.size() - in_left);
    return true;
  }

  std::unique_ptr<ByteSource> source_;
  std::string encoding_;
  iconv_t converter_;
  std::string waiting_;
  std::string converted_;
};

}  // namespace

std::size_t ByteSource::read(std::span<char> into) {
  if (peeked_.empty()) return read_next(into);
  const std::size_t count = peeked_.copy(into.data(), into.size());
  peeked_.erase(0, count);
  return count;
}

std::string_view ByteSource::peek() {
  // Most marks are at the very start. Only tar's is further on, and no line ends before it, so a
  // pipe of text need not be waited for.
  constexpr std::size_t longest_mark = 10;
  std::array<char, 512> piece{};
  while (peeked_.size() < (peeked_.find('\n') == std::string::npos ? piece.size() : longest_mark)) {
    const std::size_t count = read_next(piece);
    if (count == 0) break;
    peeked_.append(piece.data(), count);
  }
  return peeked_;
}

std::shared_ptr<std::FILE> copy_pipe(File& file) {
  if (file.is_plain_file()) return nullptr;
  std::error_code ignored;
  std::string path = std::filesystem::temp_directory_path(ignored) / "leanset-XXXXXX";
  const auto fail = [&] {
    throw Error(
        fmt::format("cannot keep a copy of {} in {}: {}", file.name(), path, std::strerror(errno)));
  };
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) fail();
  // Without a name, the copy is gone when it is closed, however the process ends.
  unlink(path.c_str());
  std::FILE* const copy = fdopen(descriptor, "w");
  if (copy == nullptr) fail();
  std::shared_ptr<std::FILE> owner(copy, std::fclose);
  std::vector<char> piece(1 << 16);
  while (const std::size_t count = file.read(piece)) {
    if (std::fwrite(piece.data(), 1, count, copy) != count) fail();
  }
  if (std::fflush(copy) != 0) fail();
  return owner;
}

File::File(const FileLocation& location)
    : name_(location.path == "-" ? "standard input" : location.path),
      descriptor_(location.copy          ? dup(fileno(location.copy.get()))
                  : location.path == "-" ? dup(STDIN_FILENO)
                                         : open(location.path.c_str(), O_RDONLY | O_CLOEXEC)) {
  const std::string& path = location.path;
  if (location.copy) offset_ = 0;
  struct stat status{};
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) fail(errno);
  // Paths such as /dev/stdin and /dev/fd/3 mean something else to each rank.
  on_disk_ = S_ISREG(status.st_mode) && !location.copy && path != "-" && path != "/dev/stdin" &&
             !path.starts_with("/dev/fd/");
  identity_ = {status.st_size, static_cast<std::int64_t>(status.st_ino),
               status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
}

File::~File() {
  close(descriptor_);
}

void File::fail(int error) const {
  throw Error(fmt::format("cannot read {}: {}", name_, std::strerror(error)));
}

std::size_t File::read_next(std::span<char> into) {
  while (true) {
    const ssize_t count = offset_ ? pread(descriptor_, into.data(), into.size(), *offset_)
                                  : ::read(descriptor_, into.data(), into.size());
    if (count > 0 && offset_) *offset_ += count;
    if (count >= 0) return count;
    if (errno != EINTR) fail(errno);
  }
}

void File::read_at(std::uint64_t offset, std::span<char> into) const {
  while (!into.empty()) {
    const ssize_t count = pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
    if (count == 0) throw Error(fmt::format("{} became shorter while it was read", name_));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail(errno);
    offset += count;
    into = into.subspan(count);
  }
}

std::unique_ptr<ByteSource> open_text(std::unique_ptr<File> file, const std::string& encoding) {
  std::unique_ptr<ByteSource> source = decompress(std::move(file));
  if (!encoding.empty()) source = std::make_unique<Converted>(std::move(source), encoding);
  return source->member().empty() ? std::move(source) : without_notes(std::move(source));
}

}  // namespace leanset::io
