#include "harness/subjects/tool_fixtures/tool_case.h"

#include <gmock/gmock.h>

#include "harness/core/base/files.h"
#include "harness/core/perfdata/reader.h"
#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

using testing::StartsWith;

constexpr std::string_view kMachine = R"(
machine: small
objects: {libc: {symbols: [{name: malloc, at: 700, size: 100}]}}
records: [mmap: {pid: 1, start: 0x1000, size: 0x1000, file: libc}]
)";

Result<std::vector<ToolCase>> Load(const std::string& text) {
  return LoadToolCases(PERFRIG_TRY(FixtureFiles::Of({{"m.yaml", std::string(kMachine)},
                                                     {"h.yaml", "hardware: intel\ncpus: 2\n"},
                                                     {"a.yaml", text}})));
}

// The keys of the one case start on line 5, in column 5.
std::string CaseWith(const std::string& keys) {
  return "suite: s\nmachine: small\ncases:\n  - name: c\n    " + keys + "\n";
}

std::string CaseWithRecord(const std::string& record) {
  return CaseWith("records: [" + record + "]\n    expect: {samples: [{pid: 1}]}");
}

TEST(ToolCases, EachMistakeHasItsPlaceAndTheNearestWord) {
  const std::pair<std::string, std::string> mistakes[] = {
      {CaseWith("expct: {}"), "5:5: unknown key 'expct'; did you mean 'expect'?"},
      {CaseWith("expect: {sample: []}"), "5:14: unknown key 'sample'; did you mean 'samples'?"},
      {CaseWith("expect: {rnu: x}"), "5:14: unknown key 'rnu'; did you mean 'run'?"},
      {CaseWith("expect: {samples: [{smy: a}]}"), "5:25: unknown key 'smy'; did you mean 'sym'?"},
      {CaseWith("expect: {samples: [{pid: one}]}"), "5:30: expected a whole number"},
      {CaseWith("expect: {run: reprot, output: a}"),
       "5:19: unknown command 'reprot'; did you mean 'report'?"},
      {CaseWith("expect: {run: report, output: a, only: '('}"), "5:44: '(' is no regular"},
      {CaseWith("machine: smal"), "5:14: unknown machine 'smal'; did you mean 'small'?"},
      {CaseWith("forms: [pip]"), "5:13: unknown form 'pip'; did you mean 'pipe'?"},
      {CaseWith("on: pref"), "5:9: unknown subject 'pref'; did you mean 'perf'?"},
      {CaseWith("events: [{is: cycels}]"), "5:19: unknown event 'cycels'; did you mean 'cycles'?"},
      {CaseWith("events: []"), "5:13: too few events"},
      {CaseWith("objects: {a: {symbols: [{name: f, at: 1}]}}"), "5:15: symbol 'f' at 0x1 is in no"},
      {CaseWith("objects: {a: {path: /../a}}"), "5:25: expected the path of a file"},
      {CaseWith("files: {perf.data: x}"), "5:13: the name 'perf.data' is taken"},
      {CaseWith("measure: {run: stta}"), "5:20: unknown command 'stta'; did you mean 'stat'?"},
      {CaseWith("measure: {run: stat, opens: -pined}"),
       "5:33: unknown field 'pined'; did you mean 'pinned'?"},
      {CaseWith("mock: {hardware: intl}"),
       "5:22: unknown hardware model 'intl'; did you mean 'intel'?"},
      {CaseWith("mock: {pmus: {new: {type: 9}}}"), "5:24: missing key 'counters'"},
      {CaseWith("mock: {work: [{cpu: 2}]}"), "5:19: the machine has no CPU 2"},
      {CaseWith("mock: {work: 60001}"), "5:18: the limit is 60000"},
      {CaseWith("mock: {inject: open}"), "5:20: "},
      {CaseWithRecord("smaple: {}"), "5:15: unknown record 'smaple'; did you mean 'sample'?"},
      {CaseWithRecord("sample: {pid: 1}"), "5:23: missing key 'ip'"},
      {CaseWithRecord("sample: {ip: 1}"), "5:23: missing key 'pid'"},
      {CaseWithRecord("comm: "), "expected a map, found nothing"},
      {CaseWithRecord("sample: {pid: 1, ip: 1, user_regs: [1]}"), "5:50: expected 0 values"},
      {CaseWithRecord("sample: {pid: 1, ip: 1, repeat: 3000000}"), "5:23: a history has from 1"},
      {CaseWithRecord("mmap: {pid: 1, start: 0, size: 1, file: lbic}"),
       "5:55: unknown object 'lbic'; did you mean 'libc'?"},
      {CaseWithRecord("comm: {pid: 1, name: " + std::string(70000, 'a') + "}"), "5:21: "},
      {"machine: a\nextends: b\n---\nmachine: b\nextends: a\n",
       "5:10: machines extend each other in a cycle: a -> b -> a"},
      {"machine: small\n", "1:10: duplicate machine 'small'"},
  };
  for (const auto& [text, message] : mistakes) {
    EXPECT_THAT(ErrorOf(Load(text)),
                testing::AllOf(StartsWith("a.yaml:"), testing::HasSubstr(message)));
  }
}

TEST(ToolCases, NoCaseChecksNothing) {
  for (const char* expectation : {"description: none",
                                  "expect:",
                                  "expect: {}",
                                  "expect: []",
                                  "expect: {samples: []}",
                                  "expect: {samples: }",
                                  "expect: {samples: [{}]}",
                                  "expect: {samples: [{sym: }]}",
                                  "expect: {samples: [{callchain: []}]}",
                                  "expect: {run: report}",
                                  "expect: {options: -G}",
                                  "expect: {run: report, output: ''}",
                                  "expect: {run: report, output: []}",
                                  "expect: {run: report, output: ' <*>'}",
                                  "expect: {run: '', output: a}",
                                  "expect: {samples: [{pid: 1}], output: a}",
                                  "on: []",
                                  "forms: []",
                                  "measure: []",
                                  "measure: {run: stat}",
                                  "measure: {run: stat, opens: []}",
                                  "measure: {run: record, faithful: false}"}) {
    EXPECT_THAT(ErrorOf(Load(CaseWith(expectation))), StartsWith("a.yaml:")) << expectation;
  }
  EXPECT_THAT(ErrorOf(Load("suite: s\ncases: []\n")),
              StartsWith("a.yaml:2:8: this checks nothing"));
}

TEST(ToolCases, EachFormIsACaseThatTheReaderReadsAlike) {
  const auto cases = ASSERT_OK(Load(CaseWith(R"(forms: [file, pipe, directory, swapped, zstd_pipe]
    records: [sample: {pid: 1, ip: 0x12bc, addr: 7, cpu: 2, repeat: 2}, sample: {pid: 1, ip: 1, cpu: 2, time: 0}]
    expect: {samples: [{sym: malloc}]})")));
  ASSERT_EQ(cases.size(), 5U);
  EXPECT_EQ(cases[1].definition.name, "c_as_pipe");
  const TempFolder folder = ASSERT_OK(TempFolder::Create());
  for (const ToolCase& one : cases) {
    ASSERT_OK(one.WriteTo(folder.path()));
    Reader reader = ASSERT_OK(Reader::Open(folder / kRecordingName));
    std::vector<std::string> samples;
    while (const Entry* entry = reader.Next()) {
      if (entry->view.type != RecordType::kSample) continue;
      Sample sample;
      ASSERT_OK(DecodeSample(entry->event->layout, entry->view, sample));
      samples.push_back(
          fmt::format("{:x} {} {} {}", sample.ip, sample.addr, sample.cpu, sample.time));
    }
    EXPECT_THAT(samples, testing::UnorderedElementsAre("12bc 7 2 1000001000", "12bc 7 2 1000002000",
                                                       "1 0 2 0"))
        << one.form.name;
  }
}

TEST(ToolCases, DocumentsOfOneSuiteShareItsDefinition) {
  const std::string text = CaseWithRecord("");
  const FixtureFiles files = ASSERT_OK(
      FixtureFiles::Of({{"m.yaml", std::string(kMachine)}, {"a.yaml", text}, {"b.yaml", text}}));
  Registry registry;
  ASSERT_OK(RegisterToolCases(files, {}, registry));
  EXPECT_EQ(registry.suites().size(), 1U);
  EXPECT_EQ(registry.cases().at(1).location.ToString(), "b.yaml:4:11");
}

}  // namespace
}  // namespace perfrig
