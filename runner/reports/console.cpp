#include "runner/reports/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "harness/core/base/file_descriptor.h"
#include "runner/reports/result_text.h"
#include "runner/reports/summary_text.h"
#include "runner/results/printable.h"

namespace perfrig {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";
constexpr double kRedrawSeconds = 0.05;

bool IsLiveTerminal(int fd) {
  const char* kind = getenv("TERM");
  return isatty(fd) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

size_t Columns(int fd) {
  winsize size{};
  return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

}  // namespace

Console::Console(int fd, size_t total_cases)
    : fd_(fd), live_(IsLiveTerminal(fd)), total_(total_cases) {}

void Console::Print(const std::string& lines) {
  std::ignore = WriteAll(fd_, live_ ? std::string(kEraseLine) + lines : lines);
}

void Console::ShowEnvironment(const Environment& environment) {
  Print(EnvironmentLine(environment) + '\n');
}

void Console::ShowStart(const std::string& id) {
  running_ = id;
  Refresh();
}

void Console::ShowResult(const CaseResult& result) {
  tally_.Add(result.status);
  if (!live_ || (IsFailure(result.status) && result.missing.empty())) {
    Print(fmt::format("{:<7} {}{}{}\n", StatusName(result.status), ResultName(result),
                      result.reason.empty() ? "" : "  ", OneLine(result.reason)));
  }
  Refresh();
}

void Console::Refresh() {
  if (!live_ || watch_.seconds() - drawn_at_ < kRedrawSeconds) return;
  drawn_at_ = watch_.seconds();
  const std::string line = fmt::format("[{}/{}] {:.0f} s  {}  {}", tally_.total(), total_,
                                       drawn_at_, tally_.ToString(), OneLine(running_));
  Print(line.substr(0, Columns(fd_) - 1));
}

void Console::ShowSummary(const RunResults& run) { Print(SummaryText(run)); }

}  // namespace perfrig
