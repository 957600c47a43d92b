// Sampling a target into a perf.data, as `record` does.
//
//   Open(), Start(), then Collect() until the target ends or the user has had enough, and Finish().
#pragma once

#include "harness/core/perfdata/writer.h"
#include "harness/core/record/record_tally.h"
#include "harness/core/record/sampling_setup.h"

namespace perfrig {

struct RecordingOptions {
  SamplingOptions sampling;
  size_t ring_pages = 0;  // A power of two, or zero to choose.
  std::optional<Compression> compression;
  bool build_ids = true;
  std::string tool_version;
  std::vector<std::string> command_line;
};

struct RecordingSummary {
  uint64_t samples = 0;
  uint64_t lost = 0;  // Records that the kernel dropped, mostly for want of room in a ring.
  uint64_t throttles = 0;
  uint64_t wakeups = 0;
  uint64_t record_bytes = 0;  // Before compression.
  uint64_t file_bytes = 0;
};

class RecordingSession {
 public:
  // Writes nothing, so a failure here leaves an earlier recording alone.
  static Result<RecordingSession> Open(Kernel& kernel, std::vector<GroupSpec> groups,
                                       SessionTarget target, RecordingOptions options);

  // Describes what exists already, and enables the events. `fd` stays the caller's.
  Result<void> Start(int fd, Container container = Container::kFile);

  // Sleeps as RingSet::Wait() does, then writes out what the rings hold.
  Result<void> Collect(int wake_fd = -1, int timeout_milliseconds = -1);
  bool target_ended() const { return setup_.rings.hung_up(); }

  Result<RecordingSummary> Finish();
  // After an error in any of the three above: stops, and keeps what a file can of the recording.
  Result<void> Salvage();

  const std::vector<std::string>& notices() const { return setup_.notices; }

 private:
  RecordingSession(Kernel& kernel, SamplingSetup setup, SessionTarget target,
                   RecordingOptions options)
      : kernel_(&kernel),
        setup_(std::move(setup)),
        target_(std::move(target)),
        options_(std::move(options)) {}

  Result<Features> StartingFeatures() const;
  Result<void> DescribeExistingState();
  Result<void> Write(Bytes records);
  Result<void> Drain();
  // Returns their sum.
  Result<uint64_t> WriteLostCounts();
  void CompleteFeatures();

  Kernel* kernel_;
  SamplingSetup setup_;
  SessionTarget target_;
  RecordingOptions options_;
  std::vector<const SessionEvent*>
      recorded_;        // Those that are open somewhere, as the file has them.
  size_t tracker_ = 0;  // Among those.
  std::optional<Writer> writer_;
  RecordTally tally_;
  RecordingSummary summary_;
};

}  // namespace perfrig
