#include "harness/core/base/conversation.h"

#include <poll.h>

#include <array>
#include <climits>

namespace perfrig {
namespace {

constexpr size_t kOutputLimit = size_t{1} << 30;

// Closes the pipe at its end.
Result<void> Drain(FileDescriptor& pipe, std::string& into) {
  std::array<std::byte, 1 << 16> buffer;
  const size_t count = PERFRIG_TRY(ReadSome(pipe.get(), buffer));
  if (count == 0) pipe.Close();
  if (into.size() + count > kOutputLimit) return Fail("printed more than {} bytes", kOutputLimit);
  into += AsText({buffer.data(), count});
  return {};
}

}  // namespace

Result<Conversation> Conversation::Create() {
  Conversation conversation;
  for (Pipe* pipe : {&conversation.in_, &conversation.out_, &conversation.err_}) {
    *pipe = PERFRIG_TRY(Pipe::Create());
  }
  return conversation;
}

StandardStreams Conversation::streams() const {
  return {in_.read_end.get(), out_.write_end.get(), err_.write_end.get()};
}

Result<ProgramOutput> Conversation::Run(const RunOptions& options) {
  out_.write_end.Close();
  err_.write_end.Close();
  FileDescriptor in = std::move(in_.write_end);
  FileDescriptor out = std::move(out_.read_end);
  FileDescriptor err = std::move(err_.read_end);
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  std::string_view input = options.input;
  ProgramOutput output;
  while (out.valid() || err.valid()) {
    if (input.empty()) in.Close();
    int wait_ms = -1;
    if (options.timeout) {
      const auto left = *options.timeout - (Clock::now() - start);
      wait_ms = static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(left).count());
      if (wait_ms <= 0) return Fail("still running after {} s", options.timeout->count() / 1e3);
    }
    std::array<pollfd, 3> fds = {{{in.get(), POLLOUT}, {out.get(), POLLIN}, {err.get(), POLLIN}}};
    if (poll(fds.data(), fds.size(), wait_ms) < 0 && errno != EINTR) return FailErrno("poll");
    if (fds[0].revents != 0) {
      const std::string_view piece = input.substr(0, PIPE_BUF);
      PERFRIG_TRY(WriteAll(in.get(), piece));
      input.remove_prefix(piece.size());
    }
    if (fds[1].revents != 0) PERFRIG_TRY(Drain(out, output.out));
    if (fds[2].revents != 0) PERFRIG_TRY(Drain(err, output.err));
  }
  return output;
}

}  // namespace perfrig
