#include "harness/subjects/tool_fixtures/mock_run_yaml.h"

#include <absl/strings/str_join.h>

#include "harness/core/base/text.h"
#include "harness/core/events/event_names.h"
#include "harness/subjects/tool_fixtures/expectation_yaml.h"
#include "harness/subjects/tool_fixtures/yaml_values.h"
#include "harness/suite/hardware/hardware_models.h"

namespace perfrig {
namespace {

constexpr uint64_t kMostMilliseconds = 60'000;
constexpr uint64_t kMostPageFaults = 1'000'000;

Result<std::string> ReadEventWords(const YamlNode& node) {
  std::string words = absl::StrJoin(PERFRIG_TRY(ReadWords(node)), " ");
  if (const Result<void> known = CheckEventWords(words); !known) {
    return node.Fail(known.error().message);
  }
  return words;
}

YamlReader MoreWords(std::string& words) {
  return [&words](const YamlNode& node) -> Result<void> {
    words += ' ' + PERFRIG_TRY(ReadEventWords(node));
    return {};
  };
}

YamlReader AtMost(uint64_t& into, uint64_t most) {
  return [&into, most](const YamlNode& node) -> Result<void> {
    into = PERFRIG_TRY(node.Number());
    if (into <= most) return {};
    return node.Fail(fmt::format("the limit is {}", most));
  };
}

Result<Step> ReadStep(const YamlNode& node, int cpus) {
  Step step;
  uint64_t milliseconds = 1;
  std::optional<Address> ip;
  std::vector<YamlField> keys = {
      Optional("cpu", step.cpu), Optional("tid", step.task), Optional("ip", ip),
      Optional("milliseconds", AtMost(milliseconds, kMostMilliseconds)),
      Optional("page_faults", AtMost(step.page_faults, kMostPageFaults))};
  for (size_t i = 0; i < kQuantityNames.size(); ++i) {
    keys.push_back(Optional(kQuantityNames[i], step.work.amounts[i]));
  }
  PERFRIG_TRY(ReadMap(node, keys));
  if (Raw(step.cpu) < 0 || Raw(step.cpu) >= cpus) {
    return node.Fail(fmt::format("the machine has no CPU {}", step.cpu));
  }
  if (ip) step.work.position.user_frames = {*ip};
  step.work.nanoseconds = milliseconds * kMillisecond;
  return step;
}

Result<void> ReadWork(const YamlNode& node, MockOptions& options) {
  if (node.IsScalar()) {
    uint64_t milliseconds = 0;
    PERFRIG_TRY(AtMost(milliseconds, kMostMilliseconds)(node));
    options.workload = StandardWorkload(milliseconds);
    return {};
  }
  std::vector<Step> steps;
  for (const YamlNode& item : PERFRIG_TRY(node.List())) {
    steps.push_back(PERFRIG_TRY(ReadStep(item, options.hardware.cpus)));
  }
  options.workload = [steps](const StartedProgram& program) {
    std::vector<Step> placed = steps;
    for (Step& step : placed)
      step.work.position.user_frames.resize(1, Address{program.landmarks.entry});
    return placed;
  };
  return {};
}

Result<void> ReadInjections(const YamlNode& node, std::vector<Injection>& injections) {
  for (const YamlNode& item : OneOrMany(node)) {
    const Result<Injection> injection = Injection::Parse(PERFRIG_TRY(item.Text()));
    if (!injection) return item.Fail(injection.error().message);
    injections.push_back(*injection);
  }
  return {};
}

void RemoveGenericAliases(HardwareModel& hardware) {
  for (PmuModel& pmu : hardware.pmus) {
    for (PmuEventModel& event : pmu.events) {
      if (event.generic && FindLegacyEvent(event.name)) event.terms.clear();
    }
  }
}

Result<void> UseDefaultHardware(const FixtureFiles& files, HardwareModel& hardware) {
  if (hardware.name.empty()) hardware = PERFRIG_TRY(FindHardwareModel(files, kDefaultHardware));
  return {};
}

// A list of events, or a map from each event's string, which is then added to the command.
Result<void> ReadOpens(const YamlNode& node, MockRun& run) {
  std::vector<std::string>& command = run.text.command;
  if (node.IsMap()) {
    for (const YamlEntry& entry : PERFRIG_TRY(node.Entries())) {
      command.insert(command.end(), {"-e", entry.name});
      run.opens.push_back({entry.name, PERFRIG_TRY(ReadEventWords(entry.value))});
    }
    return {};
  }
  for (const YamlNode& item : OneOrMany(node)) {
    run.opens.push_back(
        {fmt::format("event {} of {:.100}", run.opens.size() + 1, ShellQuote(command)),
         PERFRIG_TRY(ReadEventWords(item))});
  }
  return {};
}

Result<std::vector<std::string>> ReadMeasuringCommand(const YamlNode& node) {
  return ReadCommandAmong(node, {"stat", "record", "mem"}, "stat -e cycles");
}

Result<MockRun> ReadMockRun(const YamlNode& node, const FixtureFiles& files,
                            const MockSetup& setup) {
  MockRun read{.setup = setup, .location = node.location()};
  std::vector<YamlField> keys = TextKeys(read.text, /*needs_output=*/false);
  keys.insert(
      keys.begin(),
      {Required("run", Into(read.text.command, ReadMeasuringCommand)),
       Optional("mock",
                [&](const YamlNode& mock) { return ReadMockSetup(mock, files, read.setup); }),
       Optional("opens", [&](const YamlNode& opens) { return ReadOpens(opens, read); }),
       Optional("recording", Into(read.recording, ReadInnerPath)),
       Optional("faithful", read.faithful), Optional("version", read.versions)});
  PERFRIG_TRY(ReadMap(node, keys));
  PERFRIG_TRY(UseDefaultHardware(files, read.setup.options.hardware));
  if (!read.setup.generic_aliases) RemoveGenericAliases(read.setup.options.hardware);
  return read;
}

}  // namespace

Result<void> ReadMockSetup(const YamlNode& node, const FixtureFiles& files, MockSetup& setup) {
  MockOptions& options = setup.options;
  const auto read_hardware = [&](const YamlNode& name) -> Result<void> {
    const Result<HardwareModel> model = FindHardwareModel(files, PERFRIG_TRY(name.Text()));
    if (!model) return name.Fail(model.error().message);
    options.hardware = *model;
    return {};
  };
  PERFRIG_TRY(UseDefaultHardware(files, options.hardware));
  std::vector<YamlField> keys = HardwareChangeKeys(options.hardware);
  keys.insert(keys.begin(), Optional("hardware", read_hardware));
  keys.insert(
      keys.end(),
      {Optional("generic_aliases", setup.generic_aliases), Optional("paranoid", options.paranoid),
       Optional("inject",
                [&](const YamlNode& all) { return ReadInjections(all, options.injections); }),
       Optional("work", [&](const YamlNode& work) { return ReadWork(work, options); }),
       Optional("program", Into(setup.program, ReadWords)),
       Optional("each_event", MoreWords(setup.each_event)),
       Optional("tracks", MoreWords(setup.tracks))});
  return ReadMap(node, keys);
}

Result<std::vector<MockRun>> ReadMockRuns(const YamlNode& node, const FixtureFiles& files,
                                          const MockSetup& setup) {
  std::vector<MockRun> mock_runs;
  for (const YamlNode& item : OneOrMany(node)) {
    mock_runs.push_back(PERFRIG_TRY(ReadMockRun(item, files, setup)));
  }
  if (mock_runs.empty()) return node.Fail("this checks nothing: give 'run'");
  return mock_runs;
}

}  // namespace perfrig
