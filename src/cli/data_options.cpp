#include "cli/data_options.hpp"

namespace leanset::cli {

void declare_rows(Options& options, Input& input, ReadOptions& reading) {
  options.add("data DATA", &input, "files to read as one table; - is standard input",
              {.required = true, .file = File::read});
  options.add("--label COL", &reading.label, "the class column, by name or by number from 1");
  options.add("--label-from-file", &reading.label_from_file,
              "take each row's class from the name of its file or folder");
  options.add("--rename OLD=NEW", &reading.rename, "other names for columns, in every file");
  options.add("--missing WORDS", &reading.missing, "further words that stand for a missing cell");
  options.add("--head N", &reading.head, "read only the first N rows");
  options.add("--encoding NAME", &reading.encoding, "the files' text encoding, if not UTF-8");
}

void declare_data(Options& options, Input& input, ReadOptions& reading) {
  declare_rows(options, input, reading);
  options.add("--drop COLS", &reading.drop, "columns to leave out");
  options.add("--keep COLS", &reading.keep, "columns to use though left out by default");
  options.add("--nominal COLS", &reading.nominal,
              "columns whose values are categories, not numbers");
  options.add("--shared-columns", &reading.shared_columns,
              "use only the features that all the files have");
  options.add("--classes HOW", &reading.classes,
              "raw, family, binary, or a CSV file that maps labels to classes",
              {.file = File::read});
  options.add("--normal CLASSES", &reading.normal, "the classes that are not attacks");
}

void declare_training_and_test(Options& options, Input& input, ReadOptions& reading,
                               TestRows& test) {
  declare_data(options, input, reading);
  options.add("--test DATA", &test.input, "files of rows to test on, up to the next option",
              {.file = File::read});
  options.add("--holdout SHARE", &test.holdout,
              "test on this share of each class, such as 30%, and train on the rest");
  options.add("--order-by COL", &reading.order_by,
              "test on rows that come later by this column, or by two such as date,time");
  options.add("--group-by COL", &reading.group_by,
              "test on rows with unseen values of this column");
}

void declare_export(Options& options, std::string& path, Export need) {
  options.add("--export FILE", &path,
              "write the rows as .csv, .arff (each also .gz) or .parquet; - is standard output",
              {.required = need == Export::required, .file = File::written_or_piped});
}

}  // namespace leanset::cli
