#include "cli/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>

#include "parallel/monitor.hpp"
#include "report/text.hpp"

namespace leanset::cli {
namespace {

constexpr double seconds_between_bars = 0.2;
constexpr double seconds_between_lines = 10;
constexpr int bar_width = 24;

class Console {
 public:
  ~Console() { erase_bar(); }

  void note(std::string_view text) {
    erase_bar();
    std::fputs((printable(text) + '\n').c_str(), stderr);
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
    const double interval = on_terminal_ ? seconds_between_bars
                                         : std::max(seconds_between_lines, (now - started_) / 10);
    if (now - shown_ < interval || done <= first_done_) return;
    shown_ = now;
    // A resumed task starts above zero, and only this run's share tells its speed.
    const double left = std::ceil((now - started_) * (1 - done) / (done - first_done_));
    const std::string state =
        fmt::format("{:.0f}%, {} left", std::floor(100 * done),
                    left < 60 ? fmt::format("{:.0f} s", left) : format_seconds(left));
    if (!on_terminal_) return note(fmt::format("{}: {}", task, state));
    const std::string filled(static_cast<std::size_t>(done * bar_width), '#');
    std::fputs(
        fmt::format("\r{} [{:<{}}] {}\x1b[K", shorten(task, 28), filled, bar_width, state).c_str(),
        stderr);
    bar_is_up_ = true;
  }

 private:
  void erase_bar() {
    if (bar_is_up_) std::fputs("\r\x1b[K", stderr);
    bar_is_up_ = false;
  }

  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool bar_is_up_ = false;
  std::string task_;
  double started_ = 0;
  double shown_ = 0;
  double first_done_ = 0;
  double last_done_ = 0;
};

}  // namespace

void show_on_console(Context& context) {
  const auto console = std::make_shared<Console>();
  context.note = [console](std::string_view text) { console->note(text); };
  context.progress = [console](std::string_view task, double done) {
    console->progress(task, done);
  };
}

}  // namespace leanset::cli
