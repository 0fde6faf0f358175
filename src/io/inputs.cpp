#include "io/inputs.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "base/option_name.hpp"
#include "base/random.hpp"
#include "io/memory/memory_source.hpp"
#include "io/parquet/parquet_source.hpp"
#include "io/text/members.hpp"
#include "io/text/text_source.hpp"
#include "leanset/error.hpp"

namespace leanset::io {
namespace {

bool is_partition(const std::filesystem::path& folder) {
  return folder.filename().string().find('=') != std::string::npos;
}

/// Spark and pandas part a table among folders that are named `column=value`.
void list_folder(const std::string& folder, bool with_subfolders, Names& files, Names& notes) {
  namespace fs = std::filesystem;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string path = entry.path().string();
    if (entry.path().filename().string().starts_with('.')) continue;
    if (entry.is_directory() && (with_subfolders || is_partition(path))) {
      list_folder(path, with_subfolders, files, notes);
    }
    if (entry.is_regular_file()) (is_named_as_note(path) ? notes : files).push_back(path);
  }
}

void add_files(const Communicator& comm, const std::string& path, bool with_subfolders,
               OpenInput& input) {
  namespace fs = std::filesystem;
  Names files;
  std::error_code unreadable;
  if (comm.is_root() && path != "-" && fs::is_directory(path, unreadable)) {
    Names notes;
    list_folder(path, with_subfolders, files, notes);
    if (files.empty()) {
      notes.clear();
      list_folder(path, true, files, notes);
    }
    if (files.empty()) throw Error(fmt::format("{} is a folder with no files", path));
    std::ranges::sort(files);
    std::ranges::sort(notes);
    for (std::string& note : notes) note = fs::path(note).filename().string();
    if (!notes.empty()) input.notes.push_back(passed_over_note(path, notes));
  } else if (comm.is_root()) {
    if (path != "-" && access(path.c_str(), R_OK) != 0) {
      throw Error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
    }
    files = {path};
  }
  files = comm.all_gather(files).front();
  for (const std::string& file : files) {
    FileLocation& location = input.files.emplace_back(FileLocation{file});
    for (const fs::path& folder : fs::path(file.substr(path.size())).parent_path()) {
      if (is_partition(folder)) location.partitions.push_back(folder.string());
    }
  }
}

bool may_have_rows(const FileLocation& file, const SourceOptions& options) {
  try {
    const Communicator alone;
    const std::unique_ptr<Source> source = open_file(alone, file, options);
    return source->next_table() && source->has_more_rows();
  } catch (const Error&) {
    // A file that is not to be read need not be readable.
    std::error_code unknown;
    return std::filesystem::file_size(file.path, unknown) > 0;
  }
}

Names path_of(const OpenInput& input, const std::string& file, const std::string& member = "") {
  namespace fs = std::filesystem;
  if (file == "-") return {};
  const auto argument = std::ranges::find_if(input.arguments, [&](const std::string& given) {
    return file == given || file.starts_with((fs::path(given) / "").string());
  });
  const auto whole = [](const fs::path& path) {
    std::error_code unknown;
    return (fs::absolute(path, unknown) / "").lexically_normal().parent_path();
  };
  const fs::path above = whole(argument == input.arguments.end() ? file : *argument).parent_path();
  Names path = {above.filename().string()};
  for (const fs::path& part : (whole(file) / member).lexically_relative(above)) {
    if (!part.empty() && part != ".") path.push_back(part.string());
  }
  return path;
}

}  // namespace

std::unique_ptr<Source> open_file(const Communicator& comm, const FileLocation& file,
                                  const SourceOptions& options) {
  const bool is_parquet = comm.sum(comm.is_root() && is_parquet_file(file)) > 0;
  return (is_parquet ? open_parquet_source : open_text_source)(comm, file, options);
}

std::vector<Names> paths_of(const OpenInput& input) {
  std::vector<Names> paths;
  for (const FileLocation& file : input.files) {
    if (file.path != "-") paths.push_back(path_of(input, file.path));
  }
  return paths;
}

OpenInput open_input(const Communicator& comm, const Input& input, const ReadOptions& options,
                     bool is_read_again) {
  if (input.empty()) throw UsageError("there is no input to read");
  if (options.head && *options.head < 1) {
    throw UsageError(fmt::format("{} {}: must be at least 1", option_name("head"), *options.head));
  }
  if (options.block_bytes == 0) throw UsageError("a block must have at least one byte");
  OpenInput open{.columns = input.columns,
                 .options = {options.encoding, options.missing, options.block_bytes},
                 .head = options.head,
                 .arguments = input.files};
  open.options.head = options.head;
  for (const std::string& path : input.files) add_files(comm, path, options.label_from_file, open);
  for (FileLocation& location : open.files) {
    if (!is_read_again || !comm.is_root()) break;
    File file(location);
    location.copy = copy_pipe(file);
  }
  return open;
}

std::vector<Header> read_later_headers(const Communicator& comm, const OpenInput& input,
                                       std::size_t first) {
  std::vector<Header> headers;
  const auto add = [&](const std::unique_ptr<Source>& source) {
    if (std::optional<Header> header = source->next_table()) headers.push_back(std::move(*header));
  };
  for (std::size_t next = first; next < input.files.size(); ++next) {
    const FileLocation& file = input.files[next];
    std::error_code unknown;
    const bool is_on_disk =
        file.path != "-" && std::filesystem::is_regular_file(file.path, unknown);
    if (comm.sum(comm.is_root() && is_on_disk) > 0) add(open_file(comm, file, input.options));
  }
  if (first <= input.files.size() && !input.columns.empty()) {
    add(open_memory_source(comm, input.columns, input.options));
  }
  return headers;
}

bool InputReader::open_next_source() {
  const std::size_t next = records_.size();
  if (next < input_.files.size()) {
    source_ = open_file(comm_, input_.files[next], input_.options);
    record_ = {valid_utf8(input_.files[next].path)};
  } else if (next == input_.files.size() && !input_.columns.empty()) {
    source_ = open_memory_source(comm_, input_.columns, input_.options);
    record_ = {memory_name};
  }
  return source_ != nullptr;
}

bool InputReader::has_rows_past_head() {
  if (source_->has_more_rows()) return true;
  const std::size_t files = input_.files.size();
  bool found = false;
  for (std::size_t next = records_.size(); next < files && comm_.is_root() && !found; ++next) {
    found = may_have_rows(input_.files[next], input_.options);
  }
  return comm_.sum(found) > 0 || (records_.size() <= files && !input_.columns.empty());
}

Header* InputReader::next_table() {
  if (header_) record_.checksum = scramble(record_.checksum) + source_->checksum();
  header_.reset();
  while (source_ || (rows_left_ != 0 && open_next_source())) {
    if (rows_left_ != 0) header_ = source_->next_table();
    if (header_ && records_.size() < input_.files.size()) {
      header_->path = path_of(input_, input_.files[records_.size()].path, header_->member);
    }
    if (header_) return &*header_;
    record_.size = source_->size();
    records_.push_back(record_);
    for (std::string& text : source_->notes()) add_note(std::move(text));
    was_cut_ = rows_left_ == 0 && !input_.options.is_stream && has_rows_past_head();
    source_.reset();
  }
  return nullptr;
}

std::optional<std::int64_t> InputReader::read_round(const BatchSink& use) {
  if (!header_ || rows_left_ == 0) return std::nullopt;
  std::int64_t rows = 0;
  const std::optional<std::int64_t> positions =
      source_->read_round(rows_left_, [&](ColumnBatch& batch) {
        rows += batch.rows();
        use(batch);
      });
  if (positions && rows_left_) *rows_left_ -= comm_.sum(rows);
  return positions;
}

void InputReader::note_absent(const Names& features) {
  if (features.empty() || !header_ || !header_->omits_missing_cells) return;
  add_note(fmt::format("{}: no row has {}", header_->input, shown_list(features)));
}

std::size_t InputReader::expected_rows() const {
  const std::size_t rows =
      std::min<std::size_t>(source_->expected_rows(), rows_left_.value_or(INT64_MAX));
  return rows * 9 / 8 / comm_.size();
}

}  // namespace leanset::io
