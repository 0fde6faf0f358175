#include "results/page.hpp"

#include <fmt/format.h>

#include <set>

#include "leanset/data.hpp"
#include "report/plot/svg.hpp"
#include "report/text.hpp"
#include "results/figures.hpp"

namespace leanset {
namespace {

using plot::escape_markup;

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { max-width: 960px; margin: 2em auto; padding: 0 1em; color: #222; background: #fff;
       font: 15px/1.45 Helvetica, Arial, sans-serif; }
h1 { font-size: 1.5em; }
h2 { font-size: 1.2em; margin: 1.8em 0 0.4em; }
h1, h2, h3, p, li, figcaption, pre { overflow-wrap: anywhere; }
#answer { border-left: 4px solid #0072b2; background: #f0f6fa; padding: 0.1em 1em; }
#answer ul { color: #555; font-size: 13px; padding-left: 1.2em; }
figure { margin: 0; }
figcaption, footer { color: #555; margin: 0.4em 0; }
figure svg { display: block; max-width: 100%; height: auto; }
.table { overflow-x: auto; margin: 0.8em 0; }
table { border-collapse: collapse; font-size: 13px; }
th, td { padding: 0.2em 0.7em; border-bottom: 1px solid #e4e4e4; text-align: left; }
th { border-bottom-color: #8a8a8a; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
td.number { white-space: nowrap; }
pre { background: #f5f5f5; padding: 0.8em; white-space: pre-wrap; }
@media print { figure, table { break-inside: avoid; } h2 { break-after: avoid; } }
</style>
)";

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>\n", tag, escape_markup(text));
}

std::string table_html(const TextTable& table) {
  const std::vector<bool> numeric = table.numeric_columns();
  const auto row_html = [&](std::string_view tag, const std::vector<std::string>& cells) {
    std::string html = "<tr>";
    for (std::size_t column = 0; column < cells.size(); ++column) {
      html += fmt::format("<{0}{1}>{2}</{0}>", tag, numeric[column] ? R"( class="number")" : "",
                          escape_markup(cells[column]));
    }
    return html + "</tr>\n";
  };
  std::string html = R"(<div class="table"><table>)" + row_html("th", table.header);
  for (const auto& cells : table.rows) html += row_html("td", cells);
  return html + "</table></div>\n";
}

std::string preformatted(std::string_view text) {
  std::string html = "<pre>";
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    html += escape_markup(line) + '\n';
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return html + "</pre>\n";
}

/// Results that were made through the library may have no job, or not even a version.
std::string jobs_html(const Source& source) {
  const Provenance& provenance = source.results.provenance;
  std::string html;
  if (!provenance.job.empty()) {
    html += element("p", fmt::format("Measured by leanset {}. Save this as job.toml, and "
                                     "'leanset run job.toml' repeats it with that version.",
                                     provenance.program_version));
    html += preformatted(provenance.job);
  } else if (!provenance.program_version.empty()) {
    html += element("p", fmt::format("Measured by leanset {}.", provenance.program_version));
  }
  if (!provenance.forecast_job.empty()) {
    html += element("p",
                    "The fits and the forecast were made later, from the archive of that run. Save "
                    "this as forecast.toml, and 'leanset run forecast.toml' repeats them.");
    html += preformatted(provenance.forecast_job);
  }
  return html.empty() ? html : element("h2", source.named("Job")) + html;
}

struct PageText {
  std::string answers;
  std::string evidence;
};

void add_summary(const Source& source, const OptionSpelling& spelling, PageText& text) {
  const Summary summary = summarise(source.results, spelling);
  const std::string answers = answer_html(summary);
  text.evidence += details_html(summary, source);
  if (!answers.empty() && !source.label.empty()) text.answers += element("h3", source.label);
  text.answers += answers;
  text.evidence += jobs_html(source);
}

std::string title_of(std::span<const Results> runs) {
  std::set<std::string> inputs;
  for (const Results& results : runs) {
    if (!results.find<DataSummary>()) continue;
    for (const std::string& path : results.find<DataSummary>()->input_names) {
      inputs.insert(path.substr(path.rfind('/') + 1));
    }
  }
  return "leanset report" +
         (inputs.empty() ? "" : " on " + format_list({inputs.begin(), inputs.end()}, 2));
}

}  // namespace

std::string answer_html(const Summary& summary) {
  std::string answers;
  for (const Summary::Item& item : summary.answers) {
    answers += item.kind == Summary::Kind::table ? table_html(item.table) : element("p", item.text);
  }
  std::string caveats;
  for (const Summary::Item& item : summary.caveats) caveats += element("li", item.text);
  if (!caveats.empty()) answers += "<ul>\n" + caveats + "</ul>\n";
  return answers;
}

std::string details_html(const Summary& summary, const Source& source) {
  std::string html;
  for (const Summary::Item& item : summary.items) {
    if (item.kind == Summary::Kind::heading) {
      html += element("h2", source.named(item.text));
    } else if (item.kind == Summary::Kind::table) {
      html += table_html(item.table);
    } else {
      html += element("p", item.text);
    }
  }
  return html;
}

std::string html_page(std::span<const Results> runs, const OptionSpelling& spelling,
                      const FigureOptions& options) {
  const Sources sources = label_sources(runs);
  PageText text;
  for (const Source& source : sources) add_summary(source, spelling, text);

  const std::string title = title_of(runs);
  std::string page = std::string(head) + element("title", title) + "</head>\n<body>\n";
  page += element("h1", title);
  if (!text.answers.empty()) page += "<section id=\"answer\">\n" + text.answers + "</section>\n";
  for (const Figure& figure : draw_figures(sources, {options})) {
    page += fmt::format("{}<figure id=\"{}\">\n{}{}</figure>\n", element("h2", figure.title),
                        figure.name, element("figcaption", figure.caption), figure.plot.svg);
  }
  return page + text.evidence + "</body>\n</html>\n";
}

}  // namespace leanset
