#include "harness/subjects/tool/tool_rig.h"

#include <absl/strings/str_replace.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "harness/core/base/files.h"
#include "harness/core/base/text.h"
#include "harness/subjects/tool/script_rows.h"
#include "harness/subjects/tool/text_lines.h"
#include "harness/subjects/tool/tool_start.h"
#include "harness/suite/abi_items.h"

namespace perfrig {
namespace {

constexpr Version kVersionThatCoreFollows = {6, 12};

// Which of the options that point at a machine a command has.
struct ReadingCommand {
  std::string_view name;
  bool input = true;
  bool symfs = false;
  bool kallsyms = false;
};
constexpr ReadingCommand kReadingCommands[] = {
    {"script", true, true, true},
    {"report", true, true, true},
    {"mem", true, true, true},
    {"diff", false, true, true},
    {"inject", true, false, true},
    {"evlist"},
    {"buildid-list"},
    {"data"},
    {"stat"},
    {"c2c"},
    {"sched"},
    {"buildid-cache", false},
    {"config", false},
};

// By its own name, unless a rebuild or an upgrade has replaced that file during the run.
std::string ThisProgram() {
  constexpr const char* kSelf = "/proc/self/exe";
  std::error_code replaced;
  const std::string path = std::filesystem::canonical(kSelf, replaced);
  return replaced ? kSelf : path;
}

std::string Replaced(const std::string& text, std::string_view from, std::string_view to) {
  return absl::StrReplaceAll(text, {{std::string(from), std::string(to)}});
}

// The first lines of what a command said, indented under a message.
std::string Excerpt(std::string_view output) {
  constexpr size_t kMostLines = 8;
  std::string excerpt;
  for (size_t count = 0; const std::string& line : NonBlankLines(output)) {
    if (count++ < kMostLines) excerpt += fmt::format("\n  {:.200}", line);
  }
  return excerpt;
}

Failure FailEnded(std::string_view command, const ProgramOutput& output) {
  return Fail("{} ended with {}{}", command, output.status.ToString(), Excerpt(output.err));
}

void MarkHistory(const FakeMachine& machine, CaseContext& context) {
  for (const FakeRecord& entry : machine.history()) {
    const auto type_of = [](const auto& record) { return record.kType; };
    const auto* record = std::get_if<Record>(&entry.content);
    MarkRecord(context,
               record ? record->type() : std::visit(type_of, std::get<ToolRecord>(entry.content)));
  }
}

}  // namespace

std::vector<std::string> ReadingCommands() {
  std::vector<std::string> names;
  for (const ReadingCommand& command : kReadingCommands) names.emplace_back(command.name);
  return names;
}

ToolRig::~ToolRig() {
  if (!inspect_.empty()) context_.AddHint("inspect", inspect_);
}

Version ToolRig::version() const {
  if (context_.subject() != kPerf) return kVersionThatCoreFollows;
  return context_.settings().perf_version.value_or(kVersionThatCoreFollows);
}

std::string ToolRig::Path(std::string_view name) {
  std::error_code reported_by_first_use;
  const std::filesystem::path folder =
      std::filesystem::absolute(context_.Folder(), reported_by_first_use);
  return name.empty() ? folder : folder / name;
}

Program ToolRig::Command(std::vector<std::string> arguments) {
  const std::string folder = Path();
  for (std::string& argument : arguments) argument = Replaced(argument, kFolderWord, folder);
  arguments.insert(arguments.begin(),
                   context_.subject() == kPerf ? context_.settings().perf : ThisProgram());
  std::vector<std::string> environment = ToolEnvironment(context_.settings());
  environment.push_back("HOME=" + folder);
  // Tells a wrapper, or an instrumented perf, which case it serves.
  environment.push_back("PERFRIG_KEPT_FOLDER=" + context_.kept_folder());
  if (std::error_code absent; std::filesystem::exists(Path("sys"), absent)) {
    environment.push_back("SYSFS_PATH=" + Path("sys"));
  }
  return {std::move(arguments), std::move(environment), folder};
}

Result<ProgramOutput> ToolRig::Run(const Program& program, std::string_view input) {
  if (!mismatched_ && !testing::Test::HasFailure()) {
    std::vector<std::string> words = program.argv;
    for (std::string& word : words) word = Replaced(word, Path(), context_.kept_folder());
    if (words[0] == ThisProgram()) words[0] = "perfrig";
    if (words[0] == FindProgram("perf")) words[0] = "perf";
    inspect_ = ShellQuote(words);
    if (!input.empty()) inspect_ += " < " + ShellQuote({context_.kept_folder() + "/" + recording_});
  }
  ProgramOutput output = PERFRIG_TRY(RunTool(program, input));
  output.err = Replaced(output.err, Path(), kFolderWord);
  return output;
}

Result<std::string> ToolRig::OutputOf(const std::vector<std::string>& argv) {
  Program program = Command(argv);
  program.argv.erase(program.argv.begin());
  std::error_code reported_when_run;  // A relative path is from our folder, not from the case's.
  program.argv[0] =
      std::filesystem::absolute(FindProgram(argv[0]).value_or(argv[0]), reported_when_run);
  const ProgramOutput output = PERFRIG_TRY(Run(program));
  if (!output.status.ok()) return FailEnded(argv[0], output);
  return output.out;
}

Result<void> ToolRig::Install(const FakeMachine& machine, const RecordingForm& form) {
  common_fields_ = kAllSampleFields;
  for (const Event& event : machine.RecordedEvents()) {
    MarkAttr(context_, event.attr);
    common_fields_ = common_fields_ & event.attr.sample_type;
  }
  MarkHistory(machine, context_);
  recording_ = kRecordingName;
  piped_ = form.container == Container::kPipe;
  return WriteMachine(machine, Path(), form);
}

Result<ProgramOutput> ToolRig::RunOnRecording(const std::vector<std::string>& command, bool fails) {
  const auto* takes = std::ranges::find(kReadingCommands, command.at(0), &ReadingCommand::name);
  if (takes == std::end(kReadingCommands)) {
    return Fail("{}", UnknownWordMessage("command", command[0], ReadingCommands()));
  }
  std::vector<std::string> arguments = command;
  const auto add = [&](bool wanted, const std::string& option, const std::string& value) {
    if (wanted) arguments.insert(arguments.end(), {option, value});
  };
  add(takes->input && !std::ranges::count(command, "-i"), "-i", piped_ ? "-" : Path(recording_));
  add(takes->symfs, "--symfs", Path());
  // Given both, perf would not read the image.
  add(takes->kallsyms && !std::ranges::count(command, "--vmlinux"), "--kallsyms",
      Path(kKallsymsName));

  const std::string input = piped_ ? PERFRIG_TRY(ReadFile(Path(recording_))) : "";
  const ProgramOutput output = PERFRIG_TRY(Run(Command(std::move(arguments)), input));
  if (output.status.signal() || output.status.ok() == fails) {
    return FailEnded(ShellQuote(command), output);
  }
  return output;
}

Result<std::string> ToolRig::Read(const std::vector<std::string>& command) {
  return TextOf({.command = command});
}

Result<std::string> ToolRig::TextOf(const ExpectedText& expected) {
  ProgramOutput output = PERFRIG_TRY(RunOnRecording(expected.command, expected.fails));
  if (expected.from_stderr) return output.err;
  if (!expected.from_file.empty()) output.out = PERFRIG_TRY(ReadFile(Path(expected.from_file)));
  return Replaced(output.out, Path(), kFolderWord);
}

Result<std::vector<SampleRow>> ToolRig::Samples(const std::set<std::string>& fields,
                                                const std::vector<std::string>& options) {
  const ScriptRows script(fields, common_fields_);
  std::vector<std::string> command = script.Arguments();
  command.insert(command.end(), options.begin(), options.end());
  return script.Parse(PERFRIG_TRY(Read(command)));
}

Result<void> ToolRig::Rewrite(std::vector<std::string> command) {
  const std::string rewritten = recording_ + ".rewritten";
  const bool to_pipe = command.back() == "-";
  if (!to_pipe) command.insert(command.end(), {"-o", fmt::format("{}/{}", kFolderWord, rewritten)});
  const ProgramOutput output = PERFRIG_TRY(RunOnRecording(command));
  if (to_pipe) PERFRIG_TRY(WriteFile(Path(rewritten), output.out));
  recording_ = rewritten;
  piped_ = to_pipe;

  const ProgramOutput checked =
      PERFRIG_TRY(RunProgram({{ThisProgram(), "check", Path(rewritten)}}));
  if (checked.status.ok()) return {};
  return Fail("what {} wrote does not pass `perfrig check`{}", command[0],
              Excerpt(Replaced(checked.out + checked.err, Path(), kFolderWord)));
}

std::vector<Mismatch> ToolRig::Mismatches(const ToolExpectation& expectation) {
  const auto compare = [&](const auto& expected, const auto& actual) {
    const std::vector<Mismatch> mismatches =
        actual ? Compare(expected, *actual, expectation.location)
               : std::vector<Mismatch>{{expectation.location, actual.error().ToString()}};
    mismatched_ |= !mismatches.empty();
    return mismatches;
  };
  if (const auto* text = std::get_if<ExpectedText>(&expectation.output)) {
    return compare(*text, TextOf(*text));
  }
  const auto& samples = std::get<ExpectedSamples>(expectation.output);
  return compare(samples, Samples(samples.Fields(), samples.options));
}

void ToolRig::Expect(const ToolExpectation& expectation) {
  ReportMismatches(Mismatches(expectation));
}

void ReportMismatches(const std::vector<Mismatch>& mismatches) {
  constexpr size_t kMostShown = 10;
  for (size_t i = 0; i < std::min(mismatches.size(), kMostShown + 1); ++i) {
    const auto& [location, message] = mismatches[i];
    ADD_FAILURE_AT(location.file.c_str(), location.line)
        << (i < kMostShown ? message : fmt::format("and {} more", mismatches.size() - i));
  }
}

}  // namespace perfrig
