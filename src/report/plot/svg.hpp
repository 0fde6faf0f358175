#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace leanset::plot {

/// Text made safe for the content and the attributes of HTML and SVG.
std::string escape_markup(std::string_view text);

inline constexpr double font_size = 12;
inline constexpr double line_height = 16;
inline constexpr std::string_view ink = "#222222";
inline constexpr std::string_view faint = "#e4e4e4";
inline constexpr std::string_view grey = "#8a8a8a";

/// Okabe and Ito's colours, which colour-blind readers can tell apart. They repeat after seven.
std::string_view colour(std::size_t index);
inline constexpr std::size_t black = 6;

/// The reader's font is unknown, so this is the width in a wide one.
double text_length(std::string_view text);

struct Spot {
  double x = 0;
  double y = 0;
};

struct Box {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;
  double right() const { return left + width; }
  double bottom() const { return top + height; }
};

enum class Dash { solid, dashed, dotted };
enum class Anchor { start, middle, end };

struct TextStyle {
  Anchor anchor = Anchor::start;
  /// Longer text is shortened, and shown whole as a tooltip.
  double room = 1e9;
  bool bold = false;
  /// Reading upwards.
  bool upright = false;
  std::string_view fill = ink;
};

/// A drawing in pixels, with y downwards. It uses no style sheet, script or identifier, so it looks
/// the same in a page, alone, and in an editor.
class Svg {
 public:
  void line(const std::vector<Spot>& spots, std::string_view stroke, double width = 1,
            Dash dash = Dash::solid);
  void area(const std::vector<Spot>& spots, std::string_view fill, double opacity);
  void rectangle(const Box& box, std::string_view fill, std::string_view stroke = "none");
  /// Each index has its own shape and colour.
  void marks(const std::vector<Spot>& spots, std::size_t index, double radius, double opacity = 1);
  /// `spot` is level with the middle of the letters.
  void text(Spot spot, std::string_view text, const TextStyle& style = {});

  std::string finish(std::string_view title, double width, double height) const;

 private:
  std::string elements_;
};

}  // namespace leanset::plot
