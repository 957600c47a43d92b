// One run of `stat` or `record` on the mock kernel, and what it must open, print and write.
#pragma once

#include "harness/subjects/measuring/mock_session.h"
#include "harness/subjects/measuring/opened_events.h"

namespace perfrig {

// What a suite hands down to its cases, and a case to its runs.
struct MockSetup {
  MockOptions options{.workload = StandardWorkload(4)};
  // Whether sysfs has aliases for generic events. Newer perfs prefer an alias's encoding.
  bool generic_aliases = true;
  std::vector<std::string> program = {"true"};
  std::string each_event;  // Words that every expected event starts from.
  std::string tracks;      // Words for CompareTracking(). Empty: it is not checked.
};

struct MockRun {
  bool AppliesTo(Version version) const { return !versions || versions->Contains(version); }
  // Whether it runs `record` or `mem record`, and its recording is to be checked.
  bool ChecksRecording() const;
  bool ChecksAnything() const;
  std::vector<Mismatch> Mismatches(ToolRig& rig) const;

  MockSetup setup;
  ExpectedText text{.from_stderr = true};  // With no lines, what it prints is not checked.
  std::vector<ExpectedEvent> opens;        // With none, they are not checked.
  std::string recording{kRecordingName};
  bool faithful = true;
  std::optional<VersionRange> versions;
  SourceLocation location;
};

}  // namespace perfrig
