#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace leanset::roles {

struct Layout;

using Names = std::vector<std::string>;

/// What a column holds, as far as its input or its layout says.
enum class Kind { unknown, numeric, nominal, text, date, address };

/// Who added a column to the user's rows (see added_columns.hpp).
enum class Added { no, by_pick, by_predict, by_analyst, by_analyst_or_label };

struct Field {
  /// Valid UTF-8, not empty, and unlike the table's other names.
  std::string name;
  bool unnamed = false;
  Kind kind = Kind::unknown;
  /// "-" is a missing cell in it, as in the ports that Argus writes.
  bool dash_is_missing = false;
  /// The categorical values that the input lists for it, sorted.
  Names declared;
  /// The layout's column in whose place it stands, if that is one after the features.
  std::string stands_for;
  Added added = Added::no;
  /// It was the index of a pandas frame.
  bool is_index = false;
};

/// What is known of a table's columns before its rows are read, in whatever format.
struct Heading {
  /// What messages call the table.
  std::string input;
  /// The names of the folder above the file or folder that the user gave, of that itself, and of
  /// all below it down to the table, which may be in a zip file. Empty if it is in no file.
  Names path;
  std::vector<Field> fields;
  /// Whether the input itself names its columns.
  bool has_names = false;
  /// The cells of the first row, if nothing names the columns, or they are named 0, 1, 2.
  Names first_row;
  /// As in ARFF, the format's convention is that the last column is the label.
  bool ends_with_label = false;
  const Layout* layout = nullptr;
  /// Whether `pick` wrote it, and the column that says why each row was picked.
  bool is_batch = false;
  std::optional<std::size_t> reason;

  Names names() const {
    Names all;
    all.reserve(fields.size());
    for (const Field& field : fields) all.push_back(field.name);
    return all;
  }
};

}  // namespace leanset::roles
