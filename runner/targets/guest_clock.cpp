#include "runner/targets/guest_clock.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>

namespace perfrig {

#if defined(__x86_64__)
namespace {

struct TscReading {
  uint64_t cycles = 0;
  std::chrono::steady_clock::time_point time;
};

// The least interrupted of a few readings.
TscReading ReadBothClocks() {
  TscReading best;
  uint64_t shortest = UINT64_MAX;
  for (int attempt = 0; attempt < 10; ++attempt) {
    const TscReading moment{__builtin_ia32_rdtsc(), std::chrono::steady_clock::now()};
    const uint64_t taken = __builtin_ia32_rdtsc() - moment.cycles;
    if (taken >= shortest) continue;
    shortest = taken;
    best = moment;
  }
  return best;
}

}  // namespace

std::string EmulatedTscArguments() {
  const TscReading start = ReadBothClocks();
  usleep(5000);
  const TscReading end = ReadBothClocks();
  const std::chrono::duration<double, std::milli> elapsed = end.time - start.time;
  return fmt::format("tsc=reliable tsc_early_khz={:.0f}",
                     static_cast<double>(end.cycles - start.cycles) / elapsed.count());
}
#else
std::string EmulatedTscArguments() { return ""; }
#endif

}  // namespace perfrig
