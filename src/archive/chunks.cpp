// Confusion matrices as dense, compressed HDF5 datasets. A default curve of 1,000 classes has 8 GB
// of them, nearly all zeros, which HDF5's own filters would take most of a minute to go through. So
// we filter each chunk ourselves, into a form that those filters undo in any reader:
//
// - shuffle: the lowest bytes of all the values, then the next, and so on, in eight byte planes;
// - deflate: a zlib stream (RFC 1950) of the planes;
// - Fletcher-32 of that stream, after it.
//
// Counts are small, so the higher planes are all 0. Pieces of deflate data (RFC 1951) that end in a
// full flush can be joined, so a plane of zeros is compressed once, pasted in when writing, and
// recognised when reading. A chunk with nothing but zeros is not stored, and HDF5 reads it as
// zeros.

#include "archive/chunks.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <utility>

#include "base/assert.hpp"

namespace leanset {
namespace {

using hdf5::check;
using hdf5::Handle;
using Bytes = std::vector<std::uint8_t>;

static_assert(std::endian::native == std::endian::little, "the first plane has the lowest bytes");

constexpr std::size_t planes = sizeof(Weight);
constexpr std::array filters{H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE, H5Z_FILTER_FLETCHER32};

/// Chunks are whole along the last axes, as far as they fit, and one deep along the first. So each
/// holds a stretch of the array's values, last index fastest.
class Chunking {
 public:
  explicit Chunking(const std::vector<std::size_t>& shape) : shape_(shape), extents_(shape.size()) {
    // A chunk must fit HDF5's cache of 1 MiB, as a Bulk's pieces need not end where chunks do.
    constexpr std::size_t most_values = 1 << 16;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      extents_[axis] = std::min(most_values / values_, shape[axis]);
      values_ *= extents_[axis];
    }
  }

  const std::vector<hsize_t>& extents() const { return extents_; }
  /// The number in every chunk. A chunk at the edge of the array is padded.
  std::size_t values() const { return values_; }

  struct Chunk {
    std::vector<hsize_t> start;
    /// Its extents inside the array.
    std::vector<hsize_t> count;
    /// The places of its values in the array.
    std::size_t first = 0;
    std::size_t end = 0;
  };

  Chunk holding(std::size_t place) const {
    Chunk chunk{extents_, extents_};
    std::size_t stride = 1;
    std::size_t inside = 1;
    for (std::size_t axis = shape_.size(); axis-- > 0; stride *= shape_[axis]) {
      const std::size_t index = place / stride % shape_[axis];
      chunk.start[axis] = index - index % extents_[axis];
      chunk.count[axis] = std::min<hsize_t>(extents_[axis], shape_[axis] - chunk.start[axis]);
      chunk.first += chunk.start[axis] * stride;
      inside *= chunk.count[axis];
    }
    chunk.end = chunk.first + inside;
    return chunk;
  }

 private:
  std::vector<std::size_t> shape_;
  std::vector<hsize_t> extents_;
  std::size_t values_ = 1;
};

/// A value that is not 0, and its place in a chunk.
struct ChunkEntry {
  std::size_t place;
  Weight value;

  std::uint8_t byte(std::size_t plane) const {
    return static_cast<std::uint64_t>(value) >> 8 * plane;
  }
};
using ChunkEntries = std::vector<ChunkEntry>;

/// As HDF5 has it: of big-endian pairs of bytes, with 65535 for a sum of 0. Not all bytes are 0.
std::uint32_t fletcher32(std::span<const std::uint8_t> bytes) {
  std::uint64_t sum = 0;
  std::uint64_t sum_of_sums = 0;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    sum += bytes[at] << 8 | (at + 1 < bytes.size() ? bytes[at + 1] : 0);
    sum_of_sums += sum;
  }
  return ((sum_of_sums - 1) % 65535 + 1) << 16 | ((sum - 1) % 65535 + 1);
}

/// Turns the entries of chunks of one size into their stored bytes, and back.
class ChunkFilter {
 public:
  explicit ChunkFilter(std::size_t values) : values_(values) {
    // Negative window bits ask for deflate data alone, without zlib's header and checksum.
    if (deflateInit2(deflater_.get(), 1, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK ||
        inflateInit2(inflater_.get(), -MAX_WBITS) != Z_OK) {
      throw std::bad_alloc();
    }
    // Run lengths alone are quicker to write but slower to inflate, so the zeros go without them.
    append_plane({}, 0, zero_plane_);
    deflateReset(deflater_.get());
    deflateParams(deflater_.get(), 1, Z_RLE);
  }

  Bytes encode(const ChunkEntries& entries) {
    Bytes stored(zlib_header.begin(), zlib_header.end());
    for (std::size_t plane = 0; plane < planes; ++plane) {
      if (std::ranges::any_of(entries, [&](ChunkEntry entry) { return entry.byte(plane) != 0; })) {
        append_plane(entries, plane, stored);
      } else {
        stored.insert(stored.end(), zero_plane_.begin(), zero_plane_.end());
      }
    }
    stored.insert(stored.end(), empty_last_block.begin(), empty_last_block.end());
    const std::uint32_t adler = adler32_of(entries);
    for (const int shift : {24, 16, 8, 0}) stored.push_back(adler >> shift);
    const std::uint32_t fletcher = fletcher32(stored);
    for (const int shift : {0, 8, 16, 24}) stored.push_back(fletcher >> shift);
    return stored;
  }

  /// Nothing if the bytes are damaged.
  std::optional<ChunkEntries> decode(std::span<const std::uint8_t> stored) {
    std::uint32_t fletcher = 0;
    if (stored.size() < zlib_header.size() + 2 * checksum_bytes) return std::nullopt;
    std::memcpy(&fletcher, stored.last(checksum_bytes).data(), checksum_bytes);
    stored = stored.first(stored.size() - checksum_bytes);
    if (fletcher != fletcher32(stored)) return std::nullopt;

    const auto deflated = stored.first(stored.size() - checksum_bytes).subspan(zlib_header.size());
    const std::size_t used = planes - zero_planes_at_end(deflated);
    // The spare word lets `entries_of` read whole words.
    planes_.resize(used * values_ + sizeof(std::uint64_t));
    inflateReset(inflater_.get());
    point(*inflater_, deflated, std::span(planes_).first(used * values_));
    inflate(inflater_.get(), Z_SYNC_FLUSH);
    if (inflater_->avail_out != 0) return std::nullopt;
    return entries_of(used);
  }

 private:
  static constexpr std::array<std::uint8_t, 2> zlib_header{0x78, 0x01};
  static constexpr std::array<std::uint8_t, 2> empty_last_block{0x03, 0x00};
  static constexpr std::size_t checksum_bytes = 4;

  template <int (*end)(z_stream*)>
  struct EndStream {
    void operator()(z_stream* stream) const {
      end(stream);
      delete stream;
    }
  };

  static void point(z_stream& stream, std::span<const std::uint8_t> in,
                    std::span<std::uint8_t> out) {
    stream.next_in = const_cast<std::uint8_t*>(in.data());
    stream.avail_in = in.size();
    stream.next_out = out.data();
    stream.avail_out = out.size();
  }

  void append_plane(const ChunkEntries& entries, std::size_t plane, Bytes& stored) {
    planes_.assign(values_, 0);
    for (const ChunkEntry& entry : entries) planes_[entry.place] = entry.byte(plane);
    deflated_.resize(2 * values_ + 64);
    point(*deflater_, planes_, deflated_);
    const int status = deflate(deflater_.get(), Z_FULL_FLUSH);
    LEANSET_ASSERT(status == Z_OK && deflater_->avail_out > 0);
    stored.insert(stored.end(), deflated_.begin(), deflated_.end() - deflater_->avail_out);
  }

  /// Adler-32 of n bytes d[i] joins two sums: 1 + sum d[i], and n + sum (n - i) d[i].
  std::uint32_t adler32_of(const ChunkEntries& entries) const {
    const std::size_t length = planes * values_;
    std::uint64_t low = 1;
    std::uint64_t high = length;
    for (const ChunkEntry& entry : entries) {
      for (std::size_t plane = 0; plane < planes; ++plane) {
        low += entry.byte(plane);
        high += (length - plane * values_ - entry.place) * entry.byte(plane);
      }
    }
    return high % 65521 << 16 | low % 65521;
  }

  /// It is 0 for a chunk that another program has compressed.
  std::size_t zero_planes_at_end(std::span<const std::uint8_t> deflated) const {
    const auto take_off = [&](std::span<const std::uint8_t> end) {
      if (deflated.size() < end.size() || !std::ranges::equal(deflated.last(end.size()), end)) {
        return false;
      }
      deflated = deflated.first(deflated.size() - end.size());
      return true;
    };
    if (!take_off(empty_last_block)) return 0;
    std::size_t count = 0;
    while (count < planes && take_off(zero_plane_)) ++count;
    return count;
  }

  ChunkEntries entries_of(std::size_t used_planes) const {
    ChunkEntries entries;
    for (std::size_t first = 0; first < values_; first += sizeof(std::uint64_t)) {
      // Eight values at a time are passed over if they are all 0.
      std::uint64_t any = 0;
      for (std::size_t plane = 0; plane < used_planes; ++plane) {
        std::uint64_t word = 0;
        std::memcpy(&word, &planes_[plane * values_ + first], sizeof word);
        any |= word;
      }
      if (any == 0) continue;
      for (std::size_t place = first; place < std::min(first + sizeof any, values_); ++place) {
        std::uint64_t value = 0;
        for (std::size_t plane = 0; plane < used_planes; ++plane) {
          value |= std::uint64_t{planes_[plane * values_ + place]} << 8 * plane;
        }
        if (value != 0) entries.push_back({place, static_cast<Weight>(value)});
      }
    }
    return entries;
  }

  std::size_t values_;
  std::unique_ptr<z_stream, EndStream<deflateEnd>> deflater_{new z_stream()};
  std::unique_ptr<z_stream, EndStream<inflateEnd>> inflater_{new z_stream()};
  Bytes planes_;
  Bytes deflated_;
  Bytes zero_plane_;
};

/// Whether the dataset has our type, chunks and filters. A user may have written it anew.
bool is_stored_as_ours(hid_t dataset, const Chunking& chunking) {
  const Handle properties(H5Dget_create_plist(dataset));
  if (H5Tequal(Handle(H5Dget_type(dataset)), H5T_NATIVE_INT64) <= 0 ||
      H5Pget_layout(properties) != H5D_CHUNKED ||
      H5Pget_nfilters(properties) != std::ssize(filters)) {
    return false;
  }
  for (unsigned at = 0; at < filters.size(); ++at) {
    if (H5Pget_filter2(properties, at, nullptr, nullptr, nullptr, 0, nullptr, nullptr) !=
        filters[at]) {
      return false;
    }
  }
  std::vector<hsize_t> extents(chunking.extents().size());
  check(H5Pget_chunk(properties, static_cast<int>(extents.size()), extents.data()));
  return extents == chunking.extents();
}

/// Nothing if the chunk is not stored, has skipped a filter or is damaged.
std::optional<ChunkEntries> read_directly(hid_t dataset, const Chunking::Chunk& chunk,
                                          ChunkFilter& filter) {
  hsize_t size = 0;
  if (H5Dget_chunk_storage_size(dataset, chunk.start.data(), &size) < 0 || size == 0) {
    return std::nullopt;
  }
  Bytes stored(size);
  std::uint32_t skipped_filters = 0;
  check(H5Dread_chunk(dataset, H5P_DEFAULT, chunk.start.data(), &skipped_filters, stored.data()));
  return skipped_filters == 0 ? filter.decode(stored) : std::nullopt;
}

ChunkEntries read_through_hdf5(hid_t dataset, const std::vector<std::size_t>& shape,
                               const Chunking::Chunk& chunk) {
  const hdf5::Selection selection(shape, chunk.start, chunk.count);
  std::vector<Weight> values(chunk.end - chunk.first);
  check(H5Dread(dataset, H5T_NATIVE_INT64, selection.memory, selection.file, hdf5::small_buffers(),
                values.data()));
  ChunkEntries entries;
  for (std::size_t place = 0; place < values.size(); ++place) {
    if (values[place] != 0) entries.push_back({place, values[place]});
  }
  return entries;
}

}  // namespace

void set_compression(hid_t creation_properties, const std::vector<std::size_t>& shape) {
  check(H5Pset_chunk(creation_properties, static_cast<int>(shape.size()),
                     Chunking(shape).extents().data()));
  check(H5Pset_shuffle(creation_properties));
  check(H5Pset_deflate(creation_properties, 1));
  check(H5Pset_fletcher32(creation_properties));
}

void write_confusions(hid_t dataset, const ConfusionArray& array) {
  const Chunking chunking(array.shape);
  ChunkFilter filter(chunking.values());
  Chunking::Chunk chunk;
  ChunkEntries entries;
  const auto write_chunk = [&] {
    if (entries.empty()) return;
    const Bytes stored = filter.encode(entries);
    check(
        H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, chunk.start.data(), stored.size(), stored.data()));
    entries.clear();
  };
  array.for_each_cell([&](std::size_t place, Weight rows) {
    LEANSET_ASSERT(place >= chunk.first);
    if (place >= chunk.end) {
      write_chunk();
      chunk = chunking.holding(place);
    }
    entries.push_back({place - chunk.first, rows});
  });
  write_chunk();
}

ConfusionArray read_confusions(hid_t dataset, const std::vector<std::size_t>& shape) {
  const Chunking chunking(shape);
  std::optional<ChunkFilter> filter;
  if (is_stored_as_ours(dataset, chunking)) filter.emplace(chunking.values());

  ConfusionArray array{shape};
  const std::size_t classes = array.classes();
  const std::size_t total = values_in(shape);
  // The cells of the matrix that is being read, which is the next one of the array.
  std::vector<ConfusionCell> cells;
  const auto move_on_to = [&](std::size_t place) {
    while ((array.matrices.size() + 1) * classes * classes <= place) {
      array.matrices.emplace_back(cells);
      cells.clear();
    }
  };
  for (Chunking::Chunk chunk; chunk.end < total;) {
    chunk = chunking.holding(chunk.end);
    auto entries = filter ? read_directly(dataset, chunk, *filter) : std::nullopt;
    if (!entries) entries = read_through_hdf5(dataset, shape, chunk);
    for (const auto& [offset, rows] : *entries) {
      const std::size_t place = chunk.first + offset;
      if (place >= chunk.end) break;
      move_on_to(place);
      cells.push_back({static_cast<std::uint32_t>(place / classes % classes),
                       static_cast<std::uint32_t>(place % classes), rows});
    }
  }
  move_on_to(total);
  return array;
}

}  // namespace leanset
