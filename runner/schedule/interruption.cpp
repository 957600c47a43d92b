#include "runner/schedule/interruption.h"

#include <csignal>
#include <initializer_list>

namespace perfrig {
namespace {

// A signal handler can reach nothing but a global.
volatile std::sig_atomic_t interrupted = 0;

void HandleWith(void (*handler)(int)) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a hang-up stays ignored.
    if (std::signal(number, handler) == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);
  }
}

}  // namespace

void CatchInterruptions() {
  HandleWith([](int /*number*/) { interrupted = 1; });
  std::signal(SIGPIPE, SIG_IGN);
  // Inherited as ignored, it would make children vanish before anyone can wait for them.
  std::signal(SIGCHLD, SIG_DFL);
}

void ReleaseInterruptions() {
  HandleWith(SIG_DFL);
  std::signal(SIGPIPE, SIG_DFL);
}

bool Interrupted() { return interrupted != 0; }

void PollBriefly(std::span<pollfd> fds) {
  constexpr int kMilliseconds = 200;
  poll(fds.data(), fds.size(), kMilliseconds);
}

}  // namespace perfrig
