#include "io/text/decompress.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <new>

#include "io/text/cells.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

using namespace std::string_view_literals;
using Buffer = std::array<char, 1 << 16>;

[[noreturn]] void refuse_damaged(const std::string& name, std::string_view cause) {
  throw Error(
      fmt::format("{}: the compressed data is damaged or truncated ({})", name, trim(cause)));
}

// libarchive does not verify gzip's checksum. ISA-L does, and is twice as fast as zlib.
class Gzip final : public ByteSource {
 public:
  explicit Gzip(std::unique_ptr<File> file) : file_(std::move(file)) {
    isal_inflate_init(&state_);
    read_header();
  }

  std::size_t read(std::span<char> into) override {
    into = into.first(std::min<std::size_t>(into.size(), UINT32_MAX));  // ISA-L counts in 32 bits
    state_.next_out = reinterpret_cast<std::uint8_t*>(into.data());
    state_.avail_out = into.size();
    while (state_.avail_out == into.size()) {
      const bool more = state_.avail_in > 0 || refill();
      if (state_.block_state == ISAL_BLOCK_FINISH) {
        if (!more) break;
        // Files that were compressed one by one and then joined.
        isal_inflate_reset(&state_);
        read_header();
      }
      const int status = isal_inflate(&state_);
      if (status != ISAL_DECOMP_OK) {
        refuse_damaged(name(), status == ISAL_INCORRECT_CHECKSUM ? "it fails its checksum"
                                                                 : "it is not valid gzip");
      }
      if (!more && state_.avail_out == into.size() && state_.block_state != ISAL_BLOCK_FINISH) {
        refuse_damaged(name(), "it ends early");
      }
    }
    return into.size() - state_.avail_out;
  }
  std::string name() const override { return file_->name(); }

 private:
  // Left to itself, isal_inflate forgets the flags of a header that spans two reads.
  void read_header() {
    isal_gzip_header header{};
    int status = ISAL_END_INPUT;
    while (status == ISAL_END_INPUT) {
      if (state_.avail_in == 0 && !refill()) refuse_damaged(name(), "it ends early");
      status = isal_read_gzip_header(&state_, &header);
    }
    if (status != ISAL_DECOMP_OK) refuse_damaged(name(), "it is not valid gzip");
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
  }

  bool refill() {
    state_.next_in = reinterpret_cast<std::uint8_t*>(buffer_.data());
    state_.avail_in = file_->read(buffer_);
    return state_.avail_in > 0;
  }

  std::unique_ptr<File> file_;
  inflate_state state_{};
  Buffer buffer_{};
};

class Archive final : public ByteSource {
 public:
  Archive(std::unique_ptr<File> file, bool is_zip) : file_(std::move(file)), is_zip_(is_zip) {
    archive* const reader = reader_.get();
    if (reader == nullptr) throw std::bad_alloc();
    if (is_zip && file_->is_plain_file()) {
      // Only the directory at its end proves that no member was lost.
      archive_read_support_format_zip_seekable(reader);
      lseek(file_->descriptor(), 0, SEEK_SET);
      check(archive_read_open_fd(reader, file_->descriptor(), buffer_.size()));
    } else {
      archive_read_support_filter_xz(reader);
      archive_read_support_filter_zstd(reader);
      archive_read_support_filter_bzip2(reader);
      archive_read_support_format_empty(reader);
      is_zip ? archive_read_support_format_zip_streamable(reader)
             : archive_read_support_format_raw(reader);
      check(archive_read_open(reader, this, nullptr, supply, nullptr));
    }
    if (!next_member()) throw Error(fmt::format("{} is empty", file_->name()));
  }

  std::size_t read(std::span<char> into) override {
    return check(archive_read_data(reader_.get(), into.data(), into.size()));
  }

  bool next_member() override {
    for (archive_entry* entry = nullptr;;) {
      const int status = archive_read_next_header(reader_.get(), &entry);
      if (status == ARCHIVE_EOF) return false;
      // A name that the locale cannot hold is only a warning.
      if (status != ARCHIVE_WARN) check(status);
      const char* const path = archive_entry_pathname(entry);
      member_ = path == nullptr ? "" : path;
      const bool hidden = member_.substr(member_.rfind('/') + 1).starts_with('.');
      if (archive_entry_filetype(entry) == AE_IFREG && !hidden) return true;
    }
  }

  std::string name() const override {
    if (!is_zip_ || member_.empty()) return file_->name();
    return fmt::format("{} (member {})", file_->name(), shown(member_));
  }

 private:
  static la_ssize_t supply(archive* reader, void* self, const void** bytes) {
    auto& source = *static_cast<Archive*>(self);
    *bytes = source.buffer_.data();
    try {
      return static_cast<la_ssize_t>(source.file_->read(source.buffer_));
    } catch (const Error& error) {
      archive_set_error(reader, EIO, "%s", error.what());
      return ARCHIVE_FATAL;
    }
  }

  la_ssize_t check(la_ssize_t status) const {
    if (status >= 0) return status;
    const char* const cause = archive_error_string(reader_.get());
    refuse_damaged(name(), cause == nullptr ? "it ends early" : cause);
  }

  std::unique_ptr<File> file_;
  bool is_zip_;
  std::string member_;
  Buffer buffer_{};
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_{archive_read_new(),
                                                                 archive_read_free};
};

}  // namespace

std::unique_ptr<ByteSource> decompress(std::unique_ptr<File> file) {
  const std::string_view start = file->peek(10);
  if (start.starts_with("\x1f\x8b")) return std::make_unique<Gzip>(std::move(file));
  const bool is_zip = start.starts_with("PK\3\4") || start.starts_with("PK\5\6");
  const bool is_xz = start.starts_with("\3757zXZ\0"sv);
  // pzstd starts its output with a frame that is to be skipped.
  const bool is_zstd = start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("P*M\x18");
  const bool is_bzip2 = start.starts_with("BZh") && start.ends_with("1AY&SY");
  if (!is_zip && !is_xz && !is_zstd && !is_bzip2) return file;
  return std::make_unique<Archive>(std::move(file), is_zip);
}

}  // namespace leanset::io
