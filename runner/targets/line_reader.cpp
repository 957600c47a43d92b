#include "runner/targets/line_reader.h"

#include <array>

#include "runner/schedule/interruption.h"
#include "runner/schedule/stopwatch.h"

namespace perfrig {
namespace {

constexpr size_t kLongestLine = size_t{256} << 20;

Failure Stop(const char* message, int error_number) {
  return Failure(Error{.message = message, .error_number = error_number});
}

}  // namespace

Result<std::string> LineReader::Next(double patience, const std::function<void()>& on_idle) {
  const Stopwatch watch;
  size_t searched = 0;
  size_t end = 0;
  while ((end = pending_.find('\n', searched)) == std::string::npos) {
    searched = pending_.size();
    pollfd wait = {fd_, POLLIN};
    PollBriefly({&wait, 1});
    if (Interrupted()) return Stop("interrupted", EINTR);
    if (on_idle) on_idle();
    if (wait.revents == 0) {
      if (watch.seconds() > patience) return Stop("it stopped answering", ETIMEDOUT);
      continue;
    }
    std::array<std::byte, 1 << 14> buffer;
    const size_t count = PERFRIG_TRY(ReadSome(fd_, buffer));
    if (count == 0) return Stop("it went away", EPIPE);
    if (searched > kLongestLine) return Fail("a line is longer than {} bytes", kLongestLine);
    pending_ += AsText({buffer.data(), count});
  }
  std::string line = pending_.substr(0, end);
  pending_.erase(0, end + 1);
  return line;
}

}  // namespace perfrig
