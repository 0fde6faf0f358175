#include "io/text/decompress.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <exception>
#include <new>

#include "io/text/cells.hpp"
#include "io/text/other_formats.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

using namespace std::string_view_literals;
using Buffer = std::array<char, 1 << 16>;

enum class Packing { none, gzip, other_compression, zip, tar };

Packing packing_of(std::string_view start) {
  const auto has_at = [&](std::size_t at, std::string_view mark) {
    return at < start.size() && start.substr(at).starts_with(mark);
  };
  if (has_at(0, "\x1f\x8b")) return Packing::gzip;
  if (has_at(0, "PK\3\4") || has_at(0, "PK\5\6")) return Packing::zip;
  const bool is_xz = has_at(0, "\3757zXZ\0"sv);
  // pzstd starts its output with a frame that is to be skipped.
  const bool is_zstd = has_at(0, "\x28\xb5\x2f\xfd") || has_at(0, "P*M\x18");
  const bool is_bzip2 = has_at(0, "BZh") && has_at(4, "1AY&SY");
  if (is_xz || is_zstd || is_bzip2) return Packing::other_compression;
  return has_at(256, "\0ustar"sv) ? Packing::tar : Packing::none;
}

[[noreturn]] void refuse_damaged(const std::string& name, std::string_view cause) {
  throw Error(
      fmt::format("{}: the compressed data is damaged or truncated ({})", name, trim(cause)));
}

// libarchive does not verify gzip's checksum. ISA-L does, and is twice as fast as zlib.
class Gzip final : public ByteSource {
 public:
  explicit Gzip(std::unique_ptr<ByteSource> file) : file_(std::move(file)) {
    isal_inflate_init(&state_);
    read_header();
  }

  std::string name() const override { return file_->name(); }

 private:
  std::size_t read_next(std::span<char> into) override {
    into = into.first(std::min<std::size_t>(into.size(), UINT32_MAX));  // ISA-L counts in 32 bits
    state_.next_out = reinterpret_cast<std::uint8_t*>(into.data());
    state_.avail_out = into.size();
    while (state_.avail_out == into.size()) {
      const bool more = state_.avail_in > 0 || refill();
      if (state_.block_state == ISAL_BLOCK_FINISH) {
        if (!skip_padding()) break;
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

  /// Tapes and some copying tools fill the last block with zeros. Returns whether more follows.
  bool skip_padding() {
    for (; state_.avail_in > 0 || refill(); ++state_.next_in, --state_.avail_in) {
      if (*state_.next_in != 0) return true;
    }
    return false;
  }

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

  std::unique_ptr<ByteSource> file_;
  inflate_state state_{};
  Buffer buffer_{};
};

/// What libarchive reads. By itself it is the current entry.
class Unpacker final : public ByteSource {
 public:
  Unpacker(std::unique_ptr<ByteSource> file, Packing packing) : file_(std::move(file)) {
    archive* const reader = reader_.get();
    if (reader == nullptr) throw std::bad_alloc();
    if (packing == Packing::zip && file_->is_plain_file()) {
      // Only the directory at its end proves that no member was lost.
      archive_read_support_format_zip_seekable(reader);
      const int descriptor = static_cast<File&>(*file_).descriptor();
      lseek(descriptor, 0, SEEK_SET);
      check(archive_read_open_fd(reader, descriptor, buffer_.size()));
    } else {
      archive_read_support_filter_xz(reader);
      archive_read_support_filter_zstd(reader);
      archive_read_support_filter_bzip2(reader);
      archive_read_support_format_empty(reader);
      packing == Packing::zip   ? archive_read_support_format_zip_streamable(reader)
      : packing == Packing::tar ? archive_read_support_format_tar(reader)
                                : archive_read_support_format_raw(reader);
      check(archive_read_open(reader, this, nullptr, supply, nullptr));
    }
    has_members_ = packing != Packing::other_compression;
    if (!next_entry()) throw Error(fmt::format("{} is empty", file_->name()));
  }

  bool next_entry() {
    for (archive_entry* entry = nullptr;;) {
      const int status = archive_read_next_header(reader_.get(), &entry);
      if (status == ARCHIVE_EOF) break;
      // A name that the locale cannot hold is only a warning.
      if (status != ARCHIVE_WARN) check(status);
      if (!has_members_) return true;
      const char* const path = archive_entry_pathname(entry);
      member_ = path == nullptr || *path == '\0' ? "?" : path;
      is_encrypted_ = archive_entry_is_encrypted(entry) != 0;
      if (member_.starts_with("xl/") || member_ == "content.xml") refuse_spreadsheet(file_->name());
      const bool hidden = member_.substr(member_.rfind('/') + 1).starts_with('.');
      if (archive_entry_filetype(entry) == AE_IFREG && !hidden) return true;
    }
    // The checksum of a compressed tar file comes after its last member.
    while (!file_->is_plain_file() && file_->read(buffer_) > 0) {
    }
    return false;
  }

  std::string member() const override { return member_; }
  std::string name() const override {
    if (member_.empty()) return file_->name();
    return fmt::format("{} (member {})", file_->name(), shown(member_));
  }

 private:
  std::size_t read_next(std::span<char> into) override {
    return check(archive_read_data(reader_.get(), into.data(), into.size()));
  }

  static la_ssize_t supply(archive*, void* self, const void** bytes) {
    auto& source = *static_cast<Unpacker*>(self);
    *bytes = source.buffer_.data();
    try {
      return static_cast<la_ssize_t>(source.file_->read(source.buffer_));
    } catch (const Error&) {
      source.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  la_ssize_t check(la_ssize_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status >= 0) return status;
    const char* const text = archive_error_string(reader_.get());
    const std::string_view cause = text == nullptr ? "it ends early" : text;
    const bool is_deflate64 = cause.find("deflation-64-bit") != std::string_view::npos;
    if (is_encrypted_ || cause.starts_with("Unsupported ZIP compression")) {
      throw Error(fmt::format("{} is {}, which is not read; unpack it first, with unzip or 7z",
                              name(),
                              is_encrypted_  ? "encrypted"
                              : is_deflate64 ? "compressed with Deflate64"
                                             : "compressed by a rare method"));
    }
    refuse_damaged(name(), cause);
  }

  std::unique_ptr<ByteSource> file_;
  bool has_members_ = false;
  bool is_encrypted_ = false;
  std::string member_;
  std::exception_ptr failure_;
  Buffer buffer_{};
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_{archive_read_new(),
                                                                 archive_read_free};
};

std::unique_ptr<ByteSource> uncompressed(std::unique_ptr<ByteSource> source) {
  const Packing packing = packing_of(source->peek());
  if (packing == Packing::gzip) return std::make_unique<Gzip>(std::move(source));
  if (packing != Packing::other_compression) return source;
  return std::make_unique<Unpacker>(std::move(source), packing);
}

/// The members of a zip or tar file, each of which may be compressed.
class Members final : public ByteSource {
 public:
  Members(std::unique_ptr<ByteSource> file, Packing packing) : entries_(std::move(file), packing) {}

  bool next_member() override {
    contents_.reset();
    return entries_.next_entry();
  }
  std::string member() const override { return entries_.member(); }
  std::string name() const override { return entries_.name(); }

 private:
  class Entry final : public ByteSource {
   public:
    explicit Entry(ByteSource& entries) : entries_(entries) {}
    std::string name() const override { return entries_.name(); }

   private:
    std::size_t read_next(std::span<char> into) override { return entries_.read(into); }
    ByteSource& entries_;
  };

  std::size_t read_next(std::span<char> into) override {
    if (!contents_) contents_ = uncompressed(std::make_unique<Entry>(entries_));
    return contents_->read(into);
  }

  Unpacker entries_;
  std::unique_ptr<ByteSource> contents_;
};

}  // namespace

bool is_packed(std::string_view start) {
  return packing_of(start) != Packing::none;
}

std::unique_ptr<ByteSource> decompress(std::unique_ptr<File> file) {
  std::unique_ptr<ByteSource> source = uncompressed(std::move(file));
  const Packing packing = packing_of(source->peek());
  if (packing != Packing::zip && packing != Packing::tar) return source;
  return std::make_unique<Members>(std::move(source), packing);
}

}  // namespace leanset::io
