#include "harness/subjects/measuring/mock_run.h"

#include <csignal>

#include "harness/core/base/files.h"
#include "harness/core/base/text.h"
#include "harness/subjects/measuring/recorded_file.h"

namespace perfrig {
namespace {

Result<void> Run(const ExpectedText& expected, MockSession& session) {
  const ExitStatus status = PERFRIG_TRY(session.Try(expected.command));
  // When `record` gives up, it ends its program with SIGTERM and then dies of the same.
  const bool refused = status.code().value_or(0) != 0 || status.signal() == SIGTERM;
  if (expected.fails ? refused : status.ok()) return {};
  return Fail("{:.200} ended with {}\n{:.600}", ShellQuote(expected.command), status.ToString(),
              session.err);
}

Result<std::vector<Mismatch>> Judge(const MockRun& wanted, MockSession& session) {
  const ExpectedText& text = wanted.text;
  PERFRIG_TRY(Run(text, session));
  std::vector<Mismatch> mismatches;
  if (!text.lines.empty()) {
    std::string printed = text.from_stderr ? session.err : session.out;
    if (!text.from_file.empty()) printed = PERFRIG_TRY(ReadFile(session.rig.Path(text.from_file)));
    mismatches = Compare(text, printed, wanted.location);
  }
  const auto add = [&](const std::vector<std::string>& messages) {
    for (const std::string& message : messages) mismatches.push_back({wanted.location, message});
  };
  const MockSetup& setup = wanted.setup;
  if (!wanted.opens.empty()) {
    // The order of PMUs is that of a folder's entries.
    const bool any_order = setup.options.hardware.pmus.size() > 1;
    add(CompareOpened(session.calls, setup.each_event, wanted.opens, any_order));
    if (!setup.tracks.empty()) add(CompareTracking(session.calls, setup.tracks));
  }
  if (wanted.ChecksRecording()) {
    add(PERFRIG_TRY(RecordedFile::Read(session.rig.Path(wanted.recording))).Departures(session));
  }
  return mismatches;
}

}  // namespace

bool MockRun::ChecksRecording() const {
  return faithful && !text.fails && text.command[0] != "stat";
}

bool MockRun::ChecksAnything() const {
  return ChecksRecording() || text.fails || !text.lines.empty() || !opens.empty();
}

std::vector<Mismatch> MockRun::Mismatches(ToolRig& rig) const {
  MockSession session{rig, setup.options, setup.program};
  const Result<std::vector<Mismatch>> mismatches = Judge(*this, session);
  return mismatches ? *mismatches
                    : std::vector<Mismatch>{{location, mismatches.error().ToString()}};
}

}  // namespace perfrig
