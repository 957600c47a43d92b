#include "harness/subjects/tool_fixtures/expectation_yaml.h"
#include "harness/subjects/tool_fixtures/machine_library.h"
#include "harness/subjects/tool_fixtures/mock_run_yaml.h"
#include "harness/subjects/tool_fixtures/tool_case.h"
#include "harness/subjects/tool_fixtures/yaml_values.h"

namespace perfrig {
namespace {

constexpr const char* kCompressionCapability = "perf.zstd";

// What a suite hands down to its cases, and each case may change.
struct Setup {
  FakeMachine machine;
  Traits traits = {.on = kCore | kPerf};
  std::vector<RecordingForm> forms = {{}};
  MockSetup mock;
};

// What cases refer to by name.
struct Libraries {
  MachineLibrary machines;
  FixtureFiles files;
};

struct SuiteContext {
  std::shared_ptr<const Libraries> libraries;
  SuiteDefinition definition = {.traits = {.on = kCore | kPerf}};
  Setup setup;
};

Result<void> ReadSubjects(const YamlNode& node, Subjects& on) {
  on = {};
  for (const YamlNode& item : OneOrMany(node)) {
    on |= PERFRIG_TRY(item.OneOf("subject", {"core", "perf"})) == 0 ? kCore : kPerf;
  }
  if (on.empty()) return node.Fail("expected core, perf or both");
  return {};
}

Result<void> ReadForms(const YamlNode& node, std::vector<RecordingForm>& forms) {
  forms.clear();
  for (const YamlNode& item : OneOrMany(node)) {
    forms.push_back(kRecordingForms[PERFRIG_TRY(item.OneOf("form", RecordingFormNames()))]);
  }
  if (forms.empty()) return node.Fail("expected at least one form, such as 'file'");
  return {};
}

YamlReader Appending(std::vector<std::string>& words) {
  return [&words](const YamlNode& node) -> Result<void> {
    for (std::string& word : PERFRIG_TRY(node.Texts())) words.push_back(std::move(word));
    return {};
  };
}

// `first` is read once the machine is chosen, and `last` once all has been added to it.
std::vector<YamlField> SetupKeys(const Libraries& libraries, Setup& setup,
                                 std::vector<YamlField> first, std::vector<YamlField> last) {
  std::vector<YamlField> keys = {
      Optional("machine", libraries.machines.Reference(setup.machine)),
      Optional(
          "mock",
          [&](const YamlNode& node) { return ReadMockSetup(node, libraries.files, setup.mock); }),
      Optional("on", [&](const YamlNode& node) { return ReadSubjects(node, setup.traits.on); }),
      Optional("needs", Appending(setup.traits.needs)),
      Optional("tags", Appending(setup.traits.tags)),
      Optional("timeout",
               [&](const YamlNode& node) -> Result<void> {
                 setup.traits.timeout = PERFRIG_TRY(node.Real());
                 if (setup.traits.timeout <= 0)
                   return node.Fail("a timeout is more than 0 seconds");
                 return {};
               }),
      Optional("forms", [&](const YamlNode& node) { return ReadForms(node, setup.forms); })};
  for (const auto& more : {first, MachineKeys(setup.machine), last}) {
    keys.insert(keys.end(), more.begin(), more.end());
  }
  return keys;
}

Result<void> ReadOtherRecordings(const YamlNode& node, const FakeMachine& base, ToolCase& into) {
  for (const YamlEntry& entry : PERFRIG_TRY(node.Entries())) {
    FakeMachine& machine = into.other_recordings[PERFRIG_TRY(ReadInnerPath(entry.key))] = base;
    PERFRIG_TRY(ReadMap(entry.value, MachineKeys(machine)));
  }
  return {};
}

Result<void> ReadRewrites(const YamlNode& node, ToolCase& into) {
  for (const YamlNode& item : OneOrMany(node)) {
    into.rewrites.push_back(PERFRIG_TRY(ReadCommand(item)));
  }
  return {};
}

// A case as it is written, which stands for one in each of its forms.
struct WrittenCase {
  // Any form but the plain file adds "_as_FORM" to the name.
  ToolCase& In(size_t form_index) {
    tool_case.form = forms[form_index];
    tool_case.definition = definition;
    if (tool_case.form.name != RecordingForm().name) {
      tool_case.definition.name += fmt::format("_as_{}", tool_case.form.name);
    }
    if (tool_case.form.compressed) {
      tool_case.definition.traits.needs.emplace_back(kCompressionCapability);
    }
    return tool_case;
  }

  CaseDefinition definition;
  ToolCase tool_case;
  std::vector<RecordingForm> forms;
};

Result<WrittenCase> ReadCase(const YamlNode& node, const SuiteContext& suite, bool with_records) {
  Setup setup = suite.setup;
  ToolCase read{{.suite = suite.definition.name}};
  const auto read_others = [&](const YamlNode& others) {
    return ReadOtherRecordings(others, setup.machine, read);
  };
  const auto read_expectations = [&](const YamlNode& expect) -> Result<void> {
    read.expectations = PERFRIG_TRY(ReadExpectations(expect));
    return {};
  };
  const auto read_mock_runs = [&](const YamlNode& measure) -> Result<void> {
    read.mock_runs = PERFRIG_TRY(ReadMockRuns(measure, suite.libraries->files, setup.mock));
    setup.traits.needs.emplace_back(kRunsOnMock);
    return {};
  };
  YamlField expect = Optional("expect", read_expectations);
  expect.required = !node.Find("measure");
  std::vector<YamlField> keys = SetupKeys(
      *suite.libraries, setup,
      {Required("name", read.definition.name), Optional("description", read.definition.description),
       Optional("recordings", read_others)},
      {Optional("measure", read_mock_runs),
       Optional("through", [&](const YamlNode& all) { return ReadRewrites(all, read); }), expect});
  if (!with_records) {
    std::ranges::find(keys, "records", &YamlField::key)->read = [](const YamlNode&) {
      return Result<void>();
    };
  }
  PERFRIG_TRY(ReadMap(node, keys));
  for (const MockRun& run : read.mock_runs) {
    if (!read.expectations.empty() || run.ChecksAnything()) continue;
    return node.Find("measure")->Fail("this checks nothing: give 'opens', 'output' or 'fails'");
  }
  read.definition.location = node.Find("name")->location();
  read.definition.traits = std::move(setup.traits);
  read.machine = std::move(setup.machine);
  return WrittenCase{read.definition, std::move(read), std::move(setup.forms)};
}

Result<void> VisitSuite(const YamlNode& root, std::shared_ptr<const Libraries> libraries,
                        const ToolCaseVisitor& visit) {
  const auto suite = std::make_shared<SuiteContext>(SuiteContext{std::move(libraries)});
  std::vector<std::string> included;
  std::vector<YamlNode> nodes;
  PERFRIG_TRY(ReadMap(root, SetupKeys(*suite->libraries, suite->setup,
                                      {Required("suite", suite->definition.name),
                                       Optional("description", suite->definition.description),
                                       Optional(kIncludeKey, included)},
                                      {Required("cases", nodes)})));
  if (nodes.empty()) return root.Find("cases")->Fail("this checks nothing: give at least one case");
  suite->definition.location = root.Find("suite")->location();
  const bool shipped = suite->libraries->files.IsShipped(root);
  for (const YamlNode& node : nodes) {
    WrittenCase written = PERFRIG_TRY(ReadCase(node, *suite, !shipped));
    for (size_t form = 0; form < written.forms.size(); ++form) {
      const auto read_whole = [node, suite, form]() -> Result<ToolCase> {
        WrittenCase whole = PERFRIG_TRY(ReadCase(node, *suite, true));
        return std::move(whole.In(form));
      };
      PERFRIG_TRY(visit(suite->definition, written.In(form), read_whole));
    }
  }
  return {};
}

}  // namespace

Result<void> VisitToolCases(const FixtureFiles& files, const ToolCaseVisitor& visit) {
  const auto libraries =
      std::make_shared<const Libraries>(Libraries{PERFRIG_TRY(MachineLibrary::Load(files)), files});
  for (const YamlNode& root : files.Documents(FixtureKind::kSuite)) {
    PERFRIG_TRY(VisitSuite(root, libraries, visit));
  }
  return {};
}

Result<std::vector<ToolCase>> LoadToolCases(const FixtureFiles& files) {
  std::vector<ToolCase> cases;
  const auto keep = [&](const auto&, const auto&, const ToolCaseReader& read) -> Result<void> {
    cases.push_back(PERFRIG_TRY(read()));
    return {};
  };
  PERFRIG_TRY(VisitToolCases(files, keep));
  return cases;
}

}  // namespace perfrig
