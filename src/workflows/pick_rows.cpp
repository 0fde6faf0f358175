#include "workflows/pick_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/option_name.hpp"
#include "base/text.hpp"
#include "io/empty_columns.hpp"
#include "report/text.hpp"
#include "roles/added_columns.hpp"
#include "table/cut_out.hpp"
#include "table/distinct.hpp"
#include "table/missing.hpp"
#include "table/rounded_copies.hpp"
#include "workflows/rows.hpp"

namespace leanset {
namespace {

constexpr KeptRows all_kept{.source_rows = true, .unlabelled = true, .admits_words = true};
constexpr KeptRows labels_hidden{
    .source_rows = true, .unlabelled = true, .ignores_labels = true, .admits_words = true};

void clear_labels(Table& table) {
  table.labels = std::vector<ClassId>(table.rows(), no_class);
}

/// Gives `rows` what is known, and returns the rows that have no label and are in no batch.
std::vector<Row> take_known_rows(const Communicator& comm, const Data& data, PickRows& rows) {
  const Table& table = data.shard.table;
  std::vector<Row> to_learn;
  std::vector<Row> to_set_aside;
  std::vector<Row> others;
  std::int64_t waiting = 0;
  for (Row row = 0; row < table.rows(); ++row) {
    const roles::Mark mark = data.marks.empty() ? roles::Mark::none : data.marks[row];
    if (table.labels[row] != no_class) {
      (mark == roles::Mark::random ? to_set_aside : to_learn).push_back(row);
    } else if (mark != roles::Mark::none) {
      to_set_aside.push_back(row);
      ++waiting;
    } else {
      others.push_back(row);
    }
  }
  rows.waiting_rows = comm.sum(waiting);
  rows.test_rows = comm.sum(std::ssize(to_set_aside) - waiting);

  Table training = cut_out(table, to_learn);
  drop_classes_without_rows(comm, training);
  Table set_aside = cut_out(table, to_set_aside);
  clear_labels(set_aside);
  set_aside.classes = training.classes;
  set_aside.has_normal_class = training.has_normal_class;
  set_aside.further_normal_classes = training.further_normal_classes;
  rows.known.rows = whole_distinct_rows(comm, in_rank_order(comm, std::move(training)));
  rows.known.set_aside = whole_distinct_rows(comm, in_rank_order(comm, std::move(set_aside)));
  return others;
}

Data read_pool(Job& job, const Schema& schema, const PickOptions& options) {
  ReadOptions reading = options.reading;
  reading.label.clear();
  reading.head.reset();
  return read_conforming(job.comm, options.pool, schema, reading, job.monitor, labels_hidden);
}

/// Only the labelled rows can show that a column repeats the label, and a batch then has it empty.
/// Without those rows, the sign is that the column is empty in the batches but never in the pool.
std::vector<std::string> hide_second_labels(Job& job, const Schema& schema, Table& pool) {
  std::vector<std::string> hidden;
  for (std::size_t at = 0; at < pool.features.size(); ++at) {
    const FeatureSchema& feature = schema.features[at];
    if (feature.kind == FeatureKind::numeric || !feature.categories.empty()) continue;
    if (job.comm.sum(count_missing(pool.features[at])) > 0) continue;
    pool.features[at] = nominal_column(feature.name, {});
    pool.features[at].codes = Codes::make(1, pool.rows(), [](std::size_t) { return missing_code; });
    hidden.push_back(feature.name);
    job.monitor.note(fmt::format(
        "column {} is empty in the batches but never in the pool, so it is hidden as a label",
        shown(feature.name)));
  }
  return hidden;
}

/// The rows that have no value at all, such as a spreadsheet leaves at the end of a file.
std::vector<Row> find_empty_rows(const Table& table) {
  std::vector<Row> rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  for (const Column& column : table.features) {
    column.codes.visit([&](auto codes) {
      std::erase_if(rows, [&](Row row) { return codes[row] != missing_code; });
    });
  }
  return rows;
}

/// Takes out the rows that need no label, but that `choose_batch` would take for new ones.
void drop_needless_rows(const Labelled& known, Table& pool) {
  std::vector<bool> is_needless(pool.rows());
  for (const Row row : find_empty_rows(pool)) is_needless[row] = true;
  for (const Table* table : {&known.rows, &known.set_aside}) {
    for (const Row row : find_rounded_copies(*table, pool)) is_needless[row] = true;
  }
  if (std::ranges::find(is_needless, true) == is_needless.end()) return;
  std::vector<Row> kept;
  for (Row row = 0; row < pool.rows(); ++row) {
    if (!is_needless[row]) kept.push_back(row);
  }
  pool = take_rows(std::move(pool), kept);
}

}  // namespace

PickRows read_pick_rows(Job& job, const Input& labelled, const PickOptions& options) {
  const Communicator& comm = job.comm;
  Data data;
  if (!labelled.empty()) data = read_rows(job, labelled, options.reading, all_kept, {options.pool});
  const bool pool_decides = data.summary.rows == 0 && !options.pool.empty();
  if (pool_decides) {
    // A file that has only a header still names the label and the features.
    Input all = options.pool;
    all.files.insert(all.files.begin(), labelled.files.begin(), labelled.files.end());
    data = read_rows(job, all, options.reading, labels_hidden);
    data.marks.clear();
  } else if (!options.pool.empty()) {
    make_empty_columns_nominal(comm, data);
  }
  PickRows rows;
  std::vector<Row> unlabelled = take_known_rows(comm, data, rows);
  if (options.pool.empty()) {
    if (comm.sum(std::ssize(unlabelled)) == 0) {
      throw Error(fmt::format(
          "there is no pool: every row of {} is labelled or in a batch; give the rows to choose "
          "from to {}",
          format_list(data.summary.input_names, 3), option_name("from")));
    }
    if (unlabelled.size() < data.shard.table.rows()) {
      data.shard.table = take_rows(std::move(data.shard.table), unlabelled);
    }
  } else if (!pool_decides) {
    const Schema schema = std::move(data.schema);
    const bool has_batches = comm.sum(std::ssize(data.marks)) > 0;
    data.shard = {};
    data = read_pool(job, schema, options);
    if (has_batches) rows.hidden_columns = hide_second_labels(job, schema, data.shard.table);
  }
  unlabelled = std::vector<Row>();

  rows.pool = std::move(data.shard.table);
  rows.pool.classes = rows.known.rows.classes;
  rows.pool.has_normal_class = rows.known.rows.has_normal_class;
  rows.pool.further_normal_classes = rows.known.rows.further_normal_classes;
  rows.pool_rows = comm.sum(std::ssize(rows.pool.labels));
  rows.pool_summary = std::move(data.summary);
  rows.origin = std::move(data.origin);
  drop_needless_rows(rows.known, rows.pool);
  return rows;
}

}  // namespace leanset
