#include "harness/subjects/kernel/signal_log.h"

#include <unistd.h>

#include <atomic>
#include <csignal>

namespace perfrig {
namespace {

constexpr int kPatienceMilliseconds = 2000;

struct Entry {
  std::atomic<pid_t> thread = 0;  // Zero until the entry is whole, and again once it is taken.
  DeliveredSignal signal;
};

// A signal handler can reach nothing but globals.
constinit std::array<Entry, 1024> entries;
constinit std::atomic<size_t> logged = 0;

// What follows si_addr with TRAP_PERF. libc has no names for it.
struct TrapFields {
  uint64_t address;
  uint64_t data;
  EventType type;
};

void Log(int number, siginfo_t* info, void* /*context*/) {
  Entry& entry = entries[logged++ % entries.size()];
  entry.signal = {number, info->si_code};
  if (number == SIGTRAP) {
    TrapFields fields{};
    std::memcpy(&fields, &info->si_addr, sizeof fields);
    entry.signal.address = Address{fields.address};
    entry.signal.data = fields.data;
    entry.signal.type = fields.type;
  } else if (info->si_code != SI_KERNEL) {
    entry.signal.fd = info->si_fd;
  }
  entry.thread = gettid();
}

}  // namespace

void LogSignals(std::initializer_list<int> numbers) {
  struct sigaction action = {};
  action.sa_sigaction = Log;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int number : numbers) {
    sigaction(number, &action, nullptr);
    sigaddset(&wanted, number);
  }
  sigprocmask(SIG_UNBLOCK, &wanted, nullptr);
}

size_t TakeLoggedSignals(std::span<DeliveredSignal> into, size_t awaited) {
  const pid_t thread = gettid();
  size_t taken = 0;
  for (int waited = 0;; ++waited) {
    const size_t end = logged;
    for (size_t i = end - std::min(end, entries.size()); i < end; ++i) {
      Entry& entry = entries[i % entries.size()];
      if (entry.thread != thread) continue;
      if (taken < into.size()) into[taken++] = entry.signal;
      entry.thread = 0;
    }
    if (taken >= awaited || waited == kPatienceMilliseconds) return taken;
    usleep(1000);
  }
}

}  // namespace perfrig
