#include "suites/recordings/script_comparison.h"

#include <absl/strings/str_split.h>

#include "harness/subjects/tool/script_rows.h"
#include "harness/subjects/tool/text_lines.h"
#include "harness/suite/result_assertions.h"
#include "suites/recordings/survey.h"

namespace perfrig {
namespace {

using enum SampleField;
using Texts = std::vector<std::string>;

constexpr size_t kMostShown = 3;

constexpr std::pair<SampleField, const char*> kRowFields[] = {
    {kTid, "comm"}, {kTid, "tid"}, {kCpu, "cpu"}, {kTime, "time"}, {kIp, "dso"}};
constexpr std::pair<SampleField, const char*> kPayloadFields[] = {
    {kAddr, "addr"},
    {kBranchStack, "brstack"},
    {kRegsIntr, "iregs"},
    {kRegsUser, "uregs"},
    {kWeight, "weight"},
    {kWeightStruct, "weight"},
    {kPhysAddr, "phys_addr"},
    {kDataPageSize, "data_page_size"},
    {kCodePageSize, "code_page_size"}};

// Each release of perf adds to the end of a branch, and some print a frame as a file offset.
bool SameWord(std::string_view perf, std::string_view core, bool is_frame_address) {
  constexpr size_t kPageDigits = 3;
  if (is_frame_address) {
    const auto in_page = [](std::string_view hex) {
      return fmt::format("{:0>16}", hex).substr(16 - kPageDigits);
    };
    return in_page(perf) == in_page(core);
  }
  const bool is_branch = core.starts_with("0x") && core.find('/') != std::string_view::npos;
  return perf == core || (is_branch && (perf.starts_with(core) || core.starts_with(perf)));
}

bool SameLine(const std::string& perf, const std::string& core) {
  const Texts ours = absl::StrSplit(CollapseBlanks(core), ' ');
  const Texts theirs = absl::StrSplit(CollapseBlanks(perf), ' ');
  for (size_t i = 0; i < ours.size() && ours.size() == theirs.size(); ++i) {
    if (!SameWord(theirs[i], ours[i], i == 0 && core[0] == '\t')) return false;
  }
  return ours.size() == theirs.size();
}

class Comparison {
 public:
  Comparison(ToolRig& rig, std::string path, Survey survey)
      : rig_(rig), path_(std::move(path)), survey_(std::move(survey)) {}

  // Who, when and where.
  void CompareRows() {
    std::set<std::string> fields = {"period"};
    for (const auto& [field, name] : kRowFields) {
      if (survey_.every_event_has.Has(field)) fields.insert(name);
    }
    const ScriptRows script(fields, survey_.every_event_has);
    if (!RunBoth(script.Arguments())) return;
    const std::vector<SampleRow> theirs = ASSERT_OK(script.Parse(perf_));
    const std::vector<SampleRow> ours = ASSERT_OK(script.Parse(core_));
    EXPECT_TRUE(theirs.size() == ours.size())
        << fmt::format("core has {} samples, and perf {}", ours.size(), theirs.size());
    for (size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i)
      CompareRow(i, theirs[i], ours[i]);
  }

  void ComparePayloads() {
    // perf finds no names in another recorder's own records, nor after a feature that it cannot
    // read.
    std::string fields = survey_.has_bad_feature || survey_.from_another_tool ? "" : ",event";
    for (const auto& [field, name] : kPayloadFields) {
      if (survey_.every_event_has.Has(field)) fields += fmt::format(",{}", name);
    }
    if (!fields.empty()) CompareLines({"script", "-F", fields.substr(1), "-G"});
  }

  // How far a sampled stack unwinds without its binaries depends on how perf was built, and where a
  // chain from the branch stack starts depends on its release.
  void CompareCallchains() {
    if (survey_.any_event_has.Has(kCallchain) && survey_.every_event_has.Has(kIp) &&
        !survey_.any_event_has.Has(kStackUser) && !survey_.has_branch_calls) {
      // perf adds the symbol to a pipe's callchains whether or not it is asked for.
      CompareLines({"script", "-F", "ip,sym,dso"});
    }
  }

 private:
  // With an empty folder for the machine's files, so that neither takes symbols from this host.
  bool RunBoth(Texts arguments) {
    if (testing::Test::HasFailure() || rig_.context().notes().skip) return false;
    arguments.insert(arguments.end(), {"-i", path_, "--symfs", rig_.Path()});
    Program program = rig_.Command(arguments);
    program.argv[0] = "/proc/self/exe";
    const Result<ProgramOutput> core = RunProgram(program);
    arguments.emplace_back("--force");  // Whoever owns the file.
    // core makes no samples of AUX data. perf must decode a pipe's, so there it makes only the
    // rarest.
    if (survey_.has_aux_data)
      arguments.emplace_back(survey_.is_pipe ? "--itrace=x" : "--no-itrace");
    const Result<ProgramOutput> perf = rig_.Run(rig_.Command(arguments));
    if (!Succeeded("core", core)) return false;
    if (perf && !perf->status.ok() && Excused()) return false;
    if (!Succeeded("perf", perf)) return false;
    core_ = core->out;
    perf_ = perf->out;
    return true;
  }

  bool Excused() {
    const Result<ProgramOutput> build = RunProgram(rig_.Command({"version", "--build-options"}));
    const std::string obstacle = survey_.ObstacleFor(rig_.version(), build ? build->out : "");
    if (obstacle.empty()) return false;
    rig_.context().Skip({"perf cannot read the recording: " + obstacle, "use a perf that can"});
    return true;
  }

  static bool Succeeded(std::string_view who, const Result<ProgramOutput>& output) {
    if (output && output->status.ok()) return true;
    ADD_FAILURE() << (output ? fmt::format("{}'s script ended with {}\n{:.500}", who,
                                           output->status.ToString(), output->err)
                             : ErrorOf(output));
    return false;
  }

  void Differ(const std::string& place, std::string_view core, std::string_view perf) {
    if (differences_++ >= kMostShown) return;
    ADD_FAILURE() << fmt::format("{}\n  core  {:.300}\n  perf  {:.300}", place, core, perf);
  }

  void CompareRow(size_t index, const SampleRow& perf, const SampleRow& core) {
    for (const auto& [field, ours] : core) {
      const std::string& theirs = perf.at(field);
      // Some releases forget a thread's name at its EXIT, although samples still follow.
      const bool forgotten = field == "comm" && theirs == ':' + core.at("tid") &&
                             survey_.exited_tids.contains(core.at("tid"));
      if (ours != theirs && !forgotten)
        Differ(fmt::format("the {} of sample {}", field, index + 1), ours, theirs);
    }
  }

  void CompareLines(const Texts& arguments) {
    if (!RunBoth(arguments)) return;
    const Texts theirs = NonBlankLines(perf_);
    const Texts ours = NonBlankLines(core_);
    for (size_t i = 0; i < std::max(ours.size(), theirs.size()); ++i) {
      const std::string perf = i < theirs.size() ? theirs[i] : "(nothing)";
      const std::string core = i < ours.size() ? ours[i] : "(nothing)";
      if (!SameLine(perf, core))
        Differ(fmt::format("line {} of -F {}", i + 1, arguments[2]), CollapseBlanks(core),
               CollapseBlanks(perf));
    }
  }

  ToolRig& rig_;
  std::string path_;
  Survey survey_;
  std::string perf_;
  std::string core_;
  size_t differences_ = 0;
};

}  // namespace

void CompareWithCore(ToolRig& rig, const std::string& path) {
  const Result<Survey> survey = Survey::Of(path);
  if (!survey || survey->damaged)
    return rig.context().Skip({"the recording is damaged", "see its case on core"});
  if (!survey->has_samples)
    return rig.context().Skip({"the recording has no samples to compare", "none is needed"});
  Comparison comparison(rig, path, *survey);
  comparison.CompareRows();
  comparison.ComparePayloads();
  comparison.CompareCallchains();
}

}  // namespace perfrig
