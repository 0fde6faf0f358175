#include "report/plot/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "report/text.hpp"

namespace leanset::plot {
namespace {

constexpr double bold_widening = 1.14;

std::string points_text(const std::vector<Spot>& spots) {
  std::string text;
  for (const auto& [x, y] : spots) text += fmt::format("{:.1f},{:.1f} ", x, y);
  return text;
}

/// A circle, a square, a triangle or a diamond, from its centre.
std::string outline(std::size_t index, double r) {
  switch (index % 4) {
    case 0:
      return fmt::format("m-{0:g} 0a{0:g} {0:g} 0 0 1 {1:g} 0a{0:g} {0:g} 0 0 1-{1:g} 0", r, 2 * r);
    case 1:
      return fmt::format("m-{0:g}-{0:g}h{1:g}v{1:g}h-{1:g}z", 0.9 * r, 1.8 * r);
    case 2:
      return fmt::format("m0-{0:g}l{0:g} {1:g}h-{2:g}z", 1.25 * r, 2.1 * r, 2.5 * r);
    default:
      return fmt::format("m0-{0:g}l{0:g} {0:g}l-{0:g} {0:g}l-{0:g}-{0:g}z", 1.3 * r);
  }
}

double ems_of(char letter) {
  const auto among = [&](std::string_view letters) { return letters.find(letter) != letters.npos; };
  if (among(" .,:;'/|\\ijlIJ")) return 0.34;
  if (among("-()[]!frt")) return 0.42;
  if (among("mwMW%@")) return 1;
  if (among("#&+<=>^~") || (letter >= 'A' && letter <= 'Z')) return 0.8;
  return 0.64;
}

/// The text, shortened until it fits.
std::string fit_text(std::string_view text, double length) {
  const auto most_columns = static_cast<std::size_t>(std::max(1.0, length / (0.3 * font_size)));
  for (std::size_t columns = std::min(text_width(text), most_columns);; --columns) {
    std::string fitted = shorten(text, columns);
    if (columns <= 1 || text_length(fitted) <= length + 1e-6) return fitted;
  }
}

}  // namespace

std::string escape_markup(std::string_view text) {
  std::string safe;
  for (const char letter : printable(text)) {
    if (std::string_view("&<>\"'").find(letter) == std::string_view::npos) {
      safe += letter;
    } else {
      safe += fmt::format("&#{};", int{letter});
    }
  }
  return safe;
}

std::string_view colour(std::size_t index) {
  constexpr std::array colours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                  "#e69f00", "#56b4e9", "#000000"};
  return colours[index % colours.size()];
}

double text_length(std::string_view text) {
  double ems = 0;
  for (const char letter : printable(text)) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < 0x80) ems += ems_of(letter);
    if (byte >= 0xc0) ems += 1.05;  // The first byte of a character of any other script.
  }
  return ems * font_size;
}

void Svg::line(const std::vector<Spot>& spots, std::string_view stroke, double width, Dash dash) {
  if (spots.size() < 2) return;
  constexpr std::array dashes = {"", R"( stroke-dasharray="6 3")", R"( stroke-dasharray="2 2")"};
  elements_ += fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="{}"{}/>)",
                           points_text(spots), stroke, width, dashes[static_cast<int>(dash)]);
  elements_ += '\n';
}

void Svg::area(const std::vector<Spot>& spots, std::string_view fill, double opacity) {
  elements_ += fmt::format(R"(<polygon points="{}" fill="{}" fill-opacity="{}"/>)",
                           points_text(spots), fill, opacity);
  elements_ += '\n';
}

void Svg::rectangle(const Box& box, std::string_view fill, std::string_view stroke) {
  elements_ += fmt::format(
      R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}" stroke="{}"/>)",
      box.left, box.top, box.width, box.height, fill, stroke);
  elements_ += '\n';
}

void Svg::marks(const std::vector<Spot>& spots, std::size_t index, double radius, double opacity) {
  const std::string shape = outline(index, radius);
  std::string path;
  for (const auto& [x, y] : spots) path += fmt::format("M{:.1f} {:.1f}{}", x, y, shape);
  elements_ +=
      fmt::format(R"(<path d="{}" fill="{}" fill-opacity="{}"/>)", path, colour(index), opacity);
  elements_ += '\n';
}

void Svg::text(Spot spot, std::string_view text, const TextStyle& style) {
  constexpr std::array anchors = {"", R"( text-anchor="middle")", R"( text-anchor="end")"};
  std::string attributes = anchors[static_cast<int>(style.anchor)];
  if (style.bold) attributes += R"( font-weight="bold")";
  if (style.fill != ink) attributes += fmt::format(R"( fill="{}")", style.fill);
  if (style.upright) {
    attributes += fmt::format(R"x( transform="rotate(-90 {:.1f} {:.1f})")x", spot.x, spot.y);
  }
  const std::string shown = fit_text(text, style.room / (style.bold ? bold_widening : 1));
  const std::string tooltip =
      shown == printable(text) ? "" : "<title>" + escape_markup(text) + "</title>";
  elements_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}"{}>{}{}</text>)", spot.x,
                           spot.y + 0.35 * font_size, attributes, escape_markup(shown), tooltip);
  elements_ += '\n';
}

std::string Svg::finish(std::string_view title, double width, double height) const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
      R"(viewBox="0 0 {0:.0f} {1:.0f}" role="img" font-family="Helvetica, Arial, sans-serif" )"
      R"(font-size="{2}" fill="{3}">
<title>{4}</title>
<rect width="100%" height="100%" fill="#ffffff"/>
{5}</svg>
)",
      width, height, font_size, ink, escape_markup(title), elements_);
}

}  // namespace leanset::plot
