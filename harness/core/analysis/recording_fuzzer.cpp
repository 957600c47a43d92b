// No bytes crash or hang the reader, or any command that is built on it.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "harness/core/analysis/check.h"
#include "harness/core/analysis/header_text.h"
#include "harness/core/analysis/recording_json.h"
#include "harness/core/analysis/report.h"
#include "harness/core/analysis/script.h"
#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/files.h"

namespace perfrig {
namespace {

// From the fuzzer's own buffer, where the sanitizer sees a read past the end.
// Returns whether it has samples.
bool Inspect(Bytes bytes) {
  Result<Reader> sorted = Reader::FromBytes(bytes);
  if (!sorted) return false;
  const CheckReport report = CheckRecording(*sorted);
  CheckJson(report);
  HeaderText(sorted->metadata(), /*everything=*/true);
  HeaderJson(sorted->metadata());
  Reader stored = *Reader::FromBytes(bytes, RecordOrder::kStored);
  const RecordStats stats = CountRecords(stored);
  RecordStatsText(stats);
  // What check calls sound must read whole, in either order.
  if (report.sound() && (!stats.status || stats.total != report.records)) std::abort();
  return report.samples > 0;
}

// With no files to take symbols from: a recording may name any path.
void Analyse(Bytes bytes) {
  static const TempFolder kEmpty = *TempFolder::Create();
  const FileDescriptor file(memfd_create("recording", MFD_CLOEXEC));
  if (!WriteAll(file.get(), bytes)) std::abort();
  const ReplayOptions replay{fmt::format("/proc/self/fd/{}", file.get()), {.symfs = kEmpty.path()}};
  TextSink nowhere([](std::string_view) { return Result<void>(); });
  // The size picks the variant, so that the bytes stay a plain recording.
  const bool json = bytes.size() % 3 == 0;
  std::ignore = PerfScript({.replay = replay, .json = json}, nowhere);
  std::ignore = PerfReport({.replay = replay,
                            .children = bytes.size() % 5 != 0,
                            .memory_mode = bytes.size() % 7 == 0,
                            .json = json},
                           nowhere);
}

}  // namespace
}  // namespace perfrig

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, size_t size) {
  // Setting script and report up takes far longer than all the rest.
  if (perfrig::Inspect({data, size}) && size / 8 % 4 == 0) perfrig::Analyse({data, size});
  return 0;
}
