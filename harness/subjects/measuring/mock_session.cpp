#include "harness/subjects/measuring/mock_session.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <unistd.h>

#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/files.h"
#include "harness/core/base/text.h"
#include "harness/suite/abi_items.h"
#include "harness/suite/hardware/hardware_models.h"
#include "harness/suite/result_assertions.h"
#include "harness/suite/reused_folder.h"

namespace perfrig {
namespace {

// ext4 takes a file that is truncated and written again for precious, and sends it to the disk.
Result<FileDescriptor> CreateAnew(const std::string& path) {
  unlink(path.c_str());
  return FileDescriptor::Open(path, O_WRONLY | O_CREAT | O_EXCL);
}

}  // namespace

Result<ExitStatus> MockSession::Try(std::string_view command) {
  return Try(
      std::vector<std::string>(absl::StrSplit(std::string(command), ' ', absl::SkipEmpty())));
}

Result<ExitStatus> MockSession::Try(std::vector<std::string> words) {
  words.emplace_back("--");
  words.insert(words.end(), program.begin(), program.end());
  if (options.hardware.name.empty()) options.hardware = Hardware(rig, kDefaultHardware);
  calls.clear();
  delivered.clear();
  options.log = [this](const LoggedCall& call) { calls.push_back(call); };
  options.delivered = &delivered;
  options.awaits_tool = true;
  options.system_folder = ReusedFolder(rig.Path());

  const FileDescriptor out_file = PERFRIG_TRY(CreateAnew(rig.Path("stdout")));
  const FileDescriptor err_file = PERFRIG_TRY(CreateAnew(rig.Path("stderr")));
  const ExitStatus status =
      PERFRIG_TRY(RunOnMock(options, rig.Command(words), {-1, out_file.get(), err_file.get()}));
  out = PERFRIG_TRY(ReadFile(rig.Path("stdout")));
  err = PERFRIG_TRY(ReadFile(rig.Path("stderr")));

  std::string log = fmt::format("# on {}: {}\n", options.hardware.name, ShellQuote(words));
  for (const LoggedCall& call : calls) {
    log += call.ToString() + '\n';
    if (call.call == preload::Call::kOpen && call.result) MarkAttr(rig.context(), call.attr);
  }
  if (!testing::Test::HasFailure()) {
    PERFRIG_TRY(WriteAll(PERFRIG_TRY(CreateAnew(rig.Path("calls"))).get(), log));
  }
  if (rig.context().notes().hints.empty()) {
    rig.context().AddHint("inspect", ShellQuote({"cat", rig.context().kept_folder() + "/calls"}));
  }
  return status;
}

Result<void> MockSession::Run(std::string_view command) {
  const ExitStatus status = PERFRIG_TRY(Try(command));
  if (status.ok()) return {};
  return Fail("{:.200} ended with {}\n{:.600}", command, status.ToString(), err);
}

HardwareModel Hardware(ToolRig& rig, std::string_view name) {
  Result<HardwareModel> model = FindHardwareModel(*rig.context().settings().fixtures, name);
  EXPECT_TRUE(model) << ErrorOf(model);
  return model.value_or(HardwareModel());
}

void AddPmuFile(HardwareModel& hardware, std::string_view pmu, std::string_view name,
                const std::string& text) {
  for (const char* folder : {"/sys/bus/event_source/devices", "/sys/devices"}) {
    hardware.files[fmt::format("{}/{}/{}", folder, pmu, name)] = text;
  }
}

}  // namespace perfrig
