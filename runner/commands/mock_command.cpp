// `perfrig mock`: any program, on the mock kernel.
#include <fcntl.h>
#include <unistd.h>

#include <charconv>

#include "fakes/programs/mock_program.h"
#include "harness/core/base/file_descriptor.h"
#include "harness/suite/hardware/hardware_models.h"
#include "runner/cli/command.h"

namespace perfrig {
namespace {

constexpr uint64_t kLongestWorkload = 60'000;
constexpr int kSignalledExit = 128;

class MockCommand : public Command {
 public:
  Usage Describe() override {
    const OptionHandler inject = [this](const std::string& text) -> Result<void> {
      options_.injections.push_back(PERFRIG_TRY(Injection::Parse(text)));
      return {};
    };
    const OptionHandler paranoid = [this](const std::string& text) -> Result<void> {
      const char* end = text.data() + text.size();
      const auto parsed = std::from_chars(text.data(), end, options_.paranoid.emplace());
      if (parsed.ec != std::errc() || parsed.ptr != end)
        return Fail("'{}' is not a whole number", text);
      return {};
    };
    return {
        "mock",
        "Run a dynamically linked program on the mock kernel",
        {{"--hardware", &hardware_, "The hardware model, such as intel, hybrid or no-pmu", "NAME"},
         {"--fixtures", &fixtures_, "Add hardware models from a YAML file or a folder", "PATH"},
         {"--work", &milliseconds_,
          "How long each watched program works, in virtual time (default 100)", "MILLISECONDS"},
         {"--paranoid", paranoid, "Run unprivileged, under this perf_event_paranoid", "LEVEL"},
         {"--inject", inject, "Fail calls with an errno", "CALL[:FIELD]=ERRNO[@N]"},
         {"--fault", &faults_, "Switch on a defect of the mock kernel", "NAME"},
         {"--log", &log_, "Write every attr and call here; - is standard error", "FILE"},
         {"PROGRAM", &program_, "The program and its arguments", "", true}},
        {"perfrig mock --hardware hybrid -- perf stat -e cycles true",
         "perfrig mock --inject open:precise_ip=EOPNOTSUPP --log - -- perf record true"}};
  }

  Result<ExitCode> Run() override {
    if (milliseconds_ > kLongestWorkload)
      return Fail("--work: the limit is {} milliseconds", kLongestWorkload);
    options_.hardware = PERFRIG_TRY(LoadHardwareModel(fixtures_, hardware_));
    options_.faults = PERFRIG_TRY(Faults::Named(faults_));
    options_.workload = StandardWorkload(milliseconds_);
    options_.forward_signals = true;
    FileDescriptor file;
    if (!log_.empty() && log_ != "-")
      file = PERFRIG_TRY(FileDescriptor::Open(log_, O_WRONLY | O_CREAT | O_TRUNC));
    Result<void> logged;
    options_.log = [&](const LoggedCall& call) {
      if (log_.empty() || !logged) return;
      logged = InContext(
          log_, WriteAll(file.valid() ? file.get() : STDERR_FILENO, call.ToString() + '\n'));
    };
    const ExitStatus status = PERFRIG_TRY(
        RunOnMock(options_, {program_.argv}, {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}));
    PERFRIG_TRY(std::move(logged));
    // The program's own status, as a shell would give it.
    return static_cast<ExitCode>(
        status.code().value_or(kSignalledExit + status.signal().value_or(0)));
  }

 private:
  std::string hardware_;
  Repeated fixtures_;
  Repeated faults_;
  uint64_t milliseconds_ = 100;
  std::string log_;
  ProgramWords program_;
  MockOptions options_;
};

}  // namespace

std::unique_ptr<Command> MakeMockCommand() { return std::make_unique<MockCommand>(); }

}  // namespace perfrig
