#include <unistd.h>

#include <filesystem>

#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/files.h"
#include "harness/core/base/text.h"
#include "harness/subjects/tool_fixtures/machine_library.h"
#include "harness/subjects/tool_fixtures/tool_case.h"
#include "runner/cli/command.h"

namespace perfrig {
namespace {

namespace fs = std::filesystem;

// Marks a folder whose files a later `synth` may replace.
constexpr std::string_view kMarker = "/.perfrig-synth";

// Every case and every machine, by name. A machine is a case that expects nothing.
Result<std::map<std::string, ToolCase>> LoadAll(const FixtureFiles& files) {
  std::map<std::string, ToolCase> all;
  const MachineLibrary machines = PERFRIG_TRY(MachineLibrary::Load(files));
  for (const YamlNode& root : files.Documents(FixtureKind::kMachine)) {
    const std::string name = PERFRIG_TRY(root.Find("machine")->Text());
    all[name] = {{.location = root.location()}, *machines.Find(name)};
  }
  for (ToolCase& found : PERFRIG_TRY(LoadToolCases(files))) {
    const std::string id = found.definition.suite + '.' + found.definition.name;
    const std::string place = found.definition.location.ToString();
    if (!all.emplace(id, std::move(found)).second)
      return Fail("{}: duplicate case '{}'", place, id);
  }
  return all;
}

Result<void> CheckNothingIsLost(const ToolCase& chosen, const std::string& folder) {
  std::error_code absent;
  if (fs::exists(folder + std::string(kMarker), absent)) return {};
  std::vector<std::string> paths = MachineFiles(chosen.machine);
  for (const auto& other : chosen.other_recordings) paths.push_back(other.first);
  for (const std::string& path : paths) {
    const fs::path target = fs::path(folder + '/' + path).lexically_normal();
    if (fs::exists(fs::symlink_status(target, absent))) {
      return Fail("{} exists, and synth did not write it; choose another folder", target.native());
    }
  }
  return {};
}

class SynthCommand : public Command {
 public:
  Usage Describe() override {
    const auto set_form = [this](const std::string& name) -> Result<void> {
      const auto* found = std::ranges::find(kRecordingForms, name, &RecordingForm::name);
      if (found == kRecordingForms.end()) {
        return Fail("{}", UnknownWordMessage("form", name, RecordingFormNames()));
      }
      form_ = *found;
      return {};
    };
    return {
        "synth",
        "Write a fake machine's perf.data, ELF files and kallsyms",
        {{.names = "FIXTURE",
          .target = &fixture_,
          .help = "The id of a YAML case, a machine's name, or a YAML file",
          .required = true},
         {"-o,--output", &folder_, "The folder to write", "DIR", true},
         {"--fixtures", &fixtures_, "Add your own YAML, a file or a folder", "PATH"},
         {"--form", OptionHandler(set_form), "Store the recording as a pipe, swapped...", "FORM"}},
        {"perfrig synth three_processes -o machine",
         "perfrig synth hists.every_location_resolves --form pipe -o case"}};
  }

  Result<ExitCode> Run() override {
    if (folder_.empty()) return Fail("--output: the folder's name is empty");
    std::map<std::string, ToolCase> chosen = PERFRIG_TRY(Choose());
    for (auto& [name, one] : chosen) {
      const std::string folder = chosen.size() == 1 ? folder_ : (fs::path(folder_) / name).native();
      one.form = form_.value_or(one.form);
      PERFRIG_TRY(CheckNothingIsLost(one, folder));
      PERFRIG_TRY(WriteFile(folder + std::string(kMarker), ""));
      PERFRIG_TRY(one.WriteTo(folder));
      const std::string command =
          ShellQuote({"perf", "script", "-i", fs::path(folder) / kRecordingName, "--symfs", folder,
                      "--kallsyms", fs::path(folder) / kKallsymsName});
      PERFRIG_TRY(WriteAll(STDOUT_FILENO, command + '\n'));
    }
    return ExitCode::kOk;
  }

 private:
  // A file stands for its cases or, if it has none, for its machines.
  Result<std::map<std::string, ToolCase>> Choose() {
    const bool is_file = fixture_.ends_with(".yaml") || fixture_.ends_with(".yml");
    if (is_file) fixtures_.insert(fixtures_.begin(), fixture_);
    auto all = PERFRIG_TRY(LoadAll(PERFRIG_TRY(FixtureFiles::Load(fixtures_))));
    std::vector<std::string> names;
    for (const auto& entry : all) names.push_back(entry.first);

    const std::string wanted = fixture_.substr(0, fixture_.find('/'));
    std::erase_if(all, [&](const auto& entry) {
      return is_file ? entry.second.definition.location.file != fixture_ : entry.first != wanted;
    });
    const auto is_machine = [](const auto& entry) { return entry.second.definition.name.empty(); };
    if (!std::ranges::all_of(all, is_machine)) std::erase_if(all, is_machine);
    if (!all.empty()) return all;
    if (is_file) return Fail("{}: the file has no case and no machine", fixture_);
    return Fail("{}", UnknownWordMessage("YAML case or machine", wanted, names));
  }

  std::string fixture_;
  std::string folder_;
  Repeated fixtures_;
  std::optional<RecordingForm> form_;
};

}  // namespace

std::unique_ptr<Command> MakeSynthCommand() { return std::make_unique<SynthCommand>(); }

}  // namespace perfrig
