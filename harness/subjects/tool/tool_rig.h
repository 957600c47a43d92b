// How a case reaches a tool that reads recordings: a perf binary, or core. Both get the same
// arguments, since `perfrig script` and `perfrig report` take perf's own.
//
//   ASSERT_OK(rig.Install(machine));
//   const std::string text = ASSERT_OK(rig.Read({"report", "--stdio"}));
//
// A failing case gets an "inspect" hint: the last command before its first failure.
#pragma once

#include "fakes/machine/machine_writer.h"
#include "harness/core/base/subprocess.h"
#include "harness/subjects/tool/expectation.h"
#include "harness/suite/case_context.h"

namespace perfrig {

// In arguments, in standard error, and in what Read() returns, this stands for the case's folder.
inline constexpr std::string_view kFolderWord = "$DIR";

// The commands that Read() can point at a machine, such as "script".
std::vector<std::string> ReadingCommands();

class ToolRig {
 public:
  explicit ToolRig(CaseContext& context) : context_(context) {}
  ToolRig(const ToolRig&) = delete;
  ~ToolRig();

  CaseContext& context() { return context_; }
  // The release of perf whose behaviour the subject has.
  Version version() const;
  // The absolute path of a file in the case's folder.
  std::string Path(std::string_view name = {});

  // The subject with these arguments. It runs in the case's folder, which is also its HOME, in the
  // C locale, with no system configuration and no debuginfod. A folder "sys" there is its sysfs.
  Program Command(std::vector<std::string> arguments);
  // A failing exit status is not an error here.
  Result<ProgramOutput> Run(const Program& program, std::string_view input = {});

  // What another program prints, when it runs as the subject does. A failing status is an error.
  Result<std::string> OutputOf(const std::vector<std::string>& argv);

  // Writes the machine into the case's folder, for the calls below.
  Result<void> Install(const FakeMachine& machine, const RecordingForm& form = {});
  // What one of ReadingCommands() prints of it. A failing exit status is an error.
  Result<std::string> Read(const std::vector<std::string>& command);
  Result<std::vector<SampleRow>> Samples(const std::set<std::string>& fields,
                                         const std::vector<std::string>& options = {});
  // Puts the recording through `inject`, whose output must pass `perfrig check` and then takes the
  // recording's place. A command that ends in "-o -" writes a pipe.
  Result<void> Rewrite(std::vector<std::string> command);

  // Where the subject departs from the expectation. A command that fails is one mismatch.
  std::vector<Mismatch> Mismatches(const ToolExpectation& expectation);
  // Fails the case once for each of those.
  void Expect(const ToolExpectation& expectation);

 private:
  Result<ProgramOutput> RunOnRecording(const std::vector<std::string>& command, bool fails = false);
  Result<std::string> TextOf(const ExpectedText& expected);

  CaseContext& context_;
  std::string recording_{kRecordingName};
  bool piped_ = false;
  SampleType common_fields_;
  std::string inspect_;
  bool mismatched_ = false;
};

// Fails the running case once for each, at its own place. Past the first few, only counts them.
void ReportMismatches(const std::vector<Mismatch>& mismatches);

}  // namespace perfrig
