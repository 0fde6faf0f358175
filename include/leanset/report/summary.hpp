#pragma once

#include <string>
#include <utility>
#include <vector>

namespace leanset {

struct Results;

/// Cells are plain text, which is escaped when it is shown. A column of numbers is set flush right.
struct TextTable {
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;

  std::vector<bool> numeric_columns() const;
};

/// What results say, in words and tables. The terminal and the HTML page both show this.
struct Summary {
  enum class Kind { heading, paragraph, answer, table };
  struct Block {
    Kind kind;
    std::string text;
    TextTable table;
  };
  std::vector<Block> blocks;

  void heading(std::string text) { blocks.push_back({Kind::heading, std::move(text), {}}); }
  /// Sentences with no line ends: they are wrapped when shown.
  void paragraph(std::string text) { blocks.push_back({Kind::paragraph, std::move(text), {}}); }
  /// A paragraph that answers the user's question and can stand alone. The page opens with these.
  void answer(std::string text) { blocks.push_back({Kind::answer, std::move(text), {}}); }
  void table(TextTable cells) { blocks.push_back({Kind::table, {}, std::move(cells)}); }
};

/// A section for each part that is there.
Summary summarise(const Results& results);

/// For a terminal.
std::string to_text(const Summary& summary);

}  // namespace leanset
