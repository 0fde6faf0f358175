#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace leanset::io {

/// Bytes that arrive in order. A zip or tar file has several members; anything else has one.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  /// Reads what has arrived of the member, waiting for one byte at least. 0 means its end.
  std::size_t read(std::span<char> into);
  /// Enough of the first bytes to tell the format. `read` then gives them again.
  std::string_view peek();

  virtual bool next_member() { return false; }
  /// Its path in the zip or tar file. It is empty for any other file.
  virtual std::string member() const { return {}; }
  /// The members so far that were taken for notes.
  virtual std::vector<std::string> passed_over() const { return {}; }
  /// For messages.
  virtual std::string name() const = 0;
  /// Whether these are the bytes of a file on disk, so that any rank can read any part.
  virtual bool is_plain_file() const { return false; }

 private:
  virtual std::size_t read_next(std::span<char> into) = 0;

  std::string peeked_;
};

struct FileLocation {
  /// "-" is standard input.
  std::string path;
  /// If set, a temporary file that is read in its place.
  std::shared_ptr<std::FILE> copy;
  /// The folders named `column=value` that lie between the folder that was given and the file.
  std::vector<std::string> partitions;
};

/// A file's own bytes.
class File final : public ByteSource {
 public:
  explicit File(const FileLocation& location);
  ~File() override;
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  /// Tells one file from another, and from itself after a change, on any host that mounts it.
  struct Identity {
    std::int64_t size = 0;
    std::int64_t inode = 0;
    std::int64_t changed = 0;
    bool operator==(const Identity&) const = default;
  };

  std::string name() const override { return name_; }
  bool is_plain_file() const override { return on_disk_; }

  void read_at(std::uint64_t offset, std::span<char> into) const;
  const Identity& identity() const { return identity_; }
  int descriptor() const { return descriptor_; }

 private:
  std::size_t read_next(std::span<char> into) override;
  [[noreturn]] void fail(int error) const;

  std::string name_;
  int descriptor_;
  bool on_disk_ = false;
  /// Of a copy, whose readers share one descriptor and so cannot use its offset.
  std::optional<std::int64_t> offset_;
  Identity identity_;
};

/// For a pipe, which can be read only once: a temporary file with the bytes that it has left. A
/// file on disk needs none, and gives null.
std::shared_ptr<std::FILE> copy_pipe(File& file);

/// The file's text: decompressed if its first bytes call for it, and converted to UTF-8 if an
/// encoding is given. Of a zip or tar file, only the members that are tables are left.
std::unique_ptr<ByteSource> open_text(std::unique_ptr<File> file, const std::string& encoding);

}  // namespace leanset::io
