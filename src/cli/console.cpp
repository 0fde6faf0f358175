#include "cli/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <utility>

#include "parallel/monitor.hpp"
#include "report/text.hpp"

namespace leanset::cli {
namespace {

constexpr double seconds_between_bars = 0.2;
constexpr double seconds_between_lines = 10;
constexpr int bar_width = 24;

class Console {
 public:
  explicit Console(Screen screen) : screen_(std::move(screen)) {}
  ~Console() { erase_bar(); }

  void note(std::string_view text) {
    erase_bar();
    screen_.write(printable(text) + '\n');
  }

  void progress(std::string_view task, double done) {
    const double now = seconds_now();
    if (task != task_ || done < last_done_) {
      task_ = task;
      started_ = shown_ = now;
      first_done_ = done;
    }
    last_done_ = done;
    if (done >= 1) return erase_bar();
    // A long run's lines thin out, to a few dozen an hour.
    const double interval = screen_.redraws
                                ? seconds_between_bars
                                : std::max(seconds_between_lines, (now - started_) / 10);
    if (now - shown_ < interval || done <= first_done_) return;
    shown_ = now;
    // A resumed task starts above zero, and only this run's share tells its speed.
    const double left = std::ceil((now - started_) * (1 - done) / (done - first_done_));
    const std::string state =
        fmt::format("{:.0f}%, {} left", std::floor(100 * done),
                    left < 60 ? fmt::format("{:.0f} s", left) : format_seconds(left));
    if (!screen_.redraws) return note(fmt::format("{}: {}", task, state));
    const std::string filled(static_cast<std::size_t>(done * bar_width), '#');
    const std::string bar =
        fmt::format("{} [{:<{}}] {}", shorten(task, 28), filled, bar_width, state);
    // Spaces cover what was there, as a notebook knows no code that erases a line.
    screen_.write(fmt::format("\r{:<{}}", bar, drawn_width_));
    drawn_width_ = std::max(drawn_width_, bar.size());
  }

 private:
  void erase_bar() {
    if (drawn_width_ > 0) screen_.write(fmt::format("\r{:{}}\r", "", drawn_width_));
    drawn_width_ = 0;
  }

  Screen screen_;
  std::size_t drawn_width_ = 0;
  std::string task_;
  double started_ = 0;
  double shown_ = 0;
  double first_done_ = 0;
  double last_done_ = 0;
};

}  // namespace

Screen standard_error() {
  return {[](const std::string& text) { std::fputs(text.c_str(), stderr); },
          isatty(STDERR_FILENO) != 0};
}

void show_on_console(Context& context, Screen screen) {
  const auto console = std::make_shared<Console>(std::move(screen));
  context.note = [console](std::string_view text) { console->note(text); };
  context.progress = [console](std::string_view task, double done) {
    console->progress(task, done);
  };
}

}  // namespace leanset::cli
