// Usage: library_bench FILE. Times the library's main calls on a recording.

#include <chrono>

#include "harness/core/analysis/check.h"
#include "harness/core/analysis/report.h"
#include "harness/core/analysis/script.h"

namespace perfrig {
namespace {

using Call = Result<void> (*)(const std::string& path);

template <RecordOrder Order>
Result<void> ReadRecords(const std::string& path) {
  Reader reader = PERFRIG_TRY(Reader::Open(path, Order));
  while (reader.Next()) continue;
  return reader.status();
}

template <bool Resolves>
Result<void> ReplaySamples(const std::string& path) {
  const std::unique_ptr<Replay> replay = PERFRIG_TRY(Replay::Open({.input = path}));
  while (replay->Next()) {
    const ThreadSample sampled = replay->sampled();
    if (Resolves) replay->machine().Resolve(sampled.thread, sampled.mode, sampled.sample.ip);
  }
  return replay->status();
}

Result<void> Check(const std::string& path) {
  PERFRIG_TRY(CheckRecording(path));
  return {};
}

template <auto Command>
Result<void> Print(const std::string& path) {
  TextSink nowhere([](std::string_view) { return Result<void>(); });
  return Command({.replay = {.input = path}}, nowhere);
}

Result<void> TimeCalls(const std::string& path) {
  constexpr std::pair<const char*, Call> kCalls[] = {
      {"Reader, as stored", ReadRecords<RecordOrder::kStored>},
      {"Reader, by time", ReadRecords<RecordOrder::kTime>},
      {"Replay", ReplaySamples<false>},
      {"Replay and Machine::Resolve", ReplaySamples<true>},
      {"CheckRecording", Check},
      {"PerfScript", Print<PerfScript>},
      {"PerfReport", Print<PerfReport>}};
  for (const auto& [name, call] : kCalls) {
    const auto start = std::chrono::steady_clock::now();
    PERFRIG_TRY(call(path));
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    fmt::print("{:28} {:.3f} s\n", name, time.count());
  }
  return {};
}

}  // namespace
}  // namespace perfrig

int main(int argc, char** argv) {
  const perfrig::Result<void> timed =
      argc == 2 ? perfrig::TimeCalls(argv[1]) : perfrig::Fail("usage: library_bench FILE");
  if (!timed) fmt::print(stderr, "{}\n", timed.error().ToString());
  return timed ? 0 : 2;
}
