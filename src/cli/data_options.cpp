#include "cli/data_options.hpp"

namespace leanset::cli {

void declare_rows(Options& options, std::vector<std::string>& paths, ReadOptions& reading) {
  options.add("data DATA", &paths, "files to read as one table; - is standard input",
              {.required = true, .file = File::read});
  options.add("--label COL", &reading.label, "the class column, by name or by number from 1");
  options.add("--missing WORDS", &reading.missing, "further words that stand for a missing cell");
  options.add("--head N", &reading.head, "read only the first N rows", {.at_least = 1});
  options.add("--encoding NAME", &reading.encoding, "the files' text encoding, if not UTF-8");
}

void declare_data(Options& options, std::vector<std::string>& paths, ReadOptions& reading) {
  declare_rows(options, paths, reading);
  options.add("--drop COLS", &reading.drop, "columns to leave out");
  options.add("--keep COLS", &reading.keep, "columns to use though left out by default");
  options.add("--nominal COLS", &reading.nominal, "columns whose values are names, not numbers");
  options.add("--classes HOW", &reading.classes,
              "raw, family, binary, or a CSV file that maps labels to classes",
              {.file = File::read});
  options.add("--normal CLASS", &reading.normal, "the class that is not an attack");
}

void declare_export(Options& options, std::string& path, Export need) {
  options.add("--export FILE", &path,
              "write the rows as .csv or .arff, with .gz to compress; - is standard output",
              {.required = need == Export::required, .file = File::written_or_piped});
}

}  // namespace leanset::cli
