// What the fixture suites cannot compare with perf: JSON, refusals, damage and failing output.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "fakes/machine/machine_writer.h"
#include "harness/suite/result_assertions.h"
#include "runner/end_to_end/perfrig_program.h"

namespace perfrig {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Reading : public testing::Test {
 protected:
  // `count` samples in work(), called by main(), then one that is in no map.
  void Record(size_t count, const RecordingForm& form = {}) {
    FakeMachine machine;
    machine.AddObject(
        {.name = "app",
         .symbols = {{.name = "main", .address = ElfAddress{0x1000}, .size = 0x100},
                     {.name = "_Z4workv", .address = ElfAddress{0x1100}, .size = 0x100}}});
    machine.Comm(Pid{5}, "a\"b\t\xff");
    machine.Mmap(Pid{5}, Address{0x400000}, 0x2000, "app");
    for (size_t i = 0; i < count; ++i) {
      machine.AddSample(Pid{5}, Address{0x401110}, 30, WithContexts({0x401110, 0x401020}));
    }
    machine.AddSample(Pid{5}, Address{0x900000}, 10, WithContexts({0x900000}));
    EXPECT_OK(WriteMachine(machine, sandbox_.Path("."), form));
  }

  Printed Perfrig(std::vector<std::string> arguments, std::string_view input = {}) {
    arguments.insert(arguments.begin() + 1, {"-i", "perf.data", "--symfs", "."});
    return sandbox_.Perfrig(std::move(arguments), input);
  }

  Sandbox sandbox_;
};

TEST_F(Reading, ScriptPrintsAJsonObjectForEachSample) {
  Record(1);
  std::istringstream lines(
      Perfrig({"script", "--json", "-F", "comm,pid,period,ip,sym,symoff,dso"}).out);
  std::vector<json> samples;
  for (std::string line; std::getline(lines, line);) samples.push_back(json::parse(line));
  ASSERT_EQ(samples.size(), 2);
  EXPECT_EQ(samples[0], json::parse(R"({
      "comm": "a\"b\t\ufffd", "pid": 5, "period": 30,
      "ip": "0x401110", "sym": "work", "symoff": 16, "dso": "/app",
      "callchain": [{"ip": "0x401110", "sym": "work", "symoff": 16, "dso": "/app"},
                    {"ip": "0x401020", "sym": "main", "symoff": 32, "dso": "/app"}]})"));
  EXPECT_EQ(samples[1]["callchain"],
            json::parse(R"([{"ip": "0x900000", "sym": null, "symoff": null, "dso": null}])"));
}

// Enough for many batches, of which the first wait for the kernel's symbols.
TEST_F(Reading, ScriptGivesEachFrameTheMapsOfItsOwnTime) {
  constexpr uint64_t kKernel = 0xffffffff81000000;
  FakeMachine machine;
  for (const char* name : {"even", "odd"}) {
    machine.AddObject(
        {.name = name, .symbols = {{.name = name, .address = ElfAddress{0x1000}, .size = 0x100}}});
  }
  machine.Add({CpuMode::kKernel, MmapRecord{Pid::kNone, Tid{0}, Address{kKernel}, 0x1000,
                                            FileOffset{kKernel}, "[kernel.kallsyms]_text"}});
  std::string expected;
  for (uint64_t i = 1; i < 30'000; ++i) {
    const char* program = i / 1000 % 2 == 0 ? "even" : "odd";
    if (i % 1000 <= 1) machine.Mmap(Pid{5}, Address{0x400000}, 0x2000, program);
    const uint64_t caller = 0x401000 + i % 0x100;
    machine.AddSample(Pid{5}, Address{kKernel + 0x110}, i, {kKernel + 0x110, caller});
    expected += fmt::format("{:10} \n\t{:x} work+0x10\n\t{:16x} {}+{:#x}\n\n", i, kKernel + 0x110,
                            caller, program, i % 0x100);
  }
  machine.files["symbols"] = "ffffffff81000000 T _text\nffffffff81000100 T work\n";
  EXPECT_OK(WriteMachine(machine, sandbox_.Path("."), {}));
  const Printed printed =
      Perfrig({"script", "--kallsyms", "symbols", "-F", "period,ip,sym,symoff"});
  EXPECT_TRUE(printed.out == expected) << printed.err << printed.out.substr(0, 200);
}

TEST_F(Reading, ReportPrintsOneJsonDocument) {
  Record(3);
  const json event =
      json::parse(Perfrig({"report", "--json", "--sort", "pid,dso,sym"}).out)["events"][0];
  EXPECT_EQ(event["samples"], 4);
  EXPECT_EQ(event["period"], 100);
  ASSERT_EQ(event["entries"].size(), 3);
  EXPECT_EQ(event["entries"][1], json::parse(R"({
      "pid": 5, "dso": "app", "symbol": "main", "mode": ".",
      "samples": 0, "period": 0, "percent": 0, "children_period": 90, "children_percent": 90,
      "call_graph": [{"frames": ["main", "work"], "period": 90, "samples": 3, "branches": []}]})"));
  EXPECT_EQ(event["entries"][2]["address"], "0x900000");
}

TEST_F(Reading, WhatIsNotSupportedOrNotThereIsRefusedByName) {
  Record(1);
  const std::vector<std::pair<std::vector<std::string>, std::string>> refusals = {
      {{"script", "--itrace=i1"}, "'--itrace'"},
      {{"script", "-F", "ip,insn"}, "'insn'"},
      {{"script", "-F", "ip,+sym"}, "either all fields"},
      {{"script", "-F", "ip,weight"}, "do not have the field 'weight'"},
      {{"script", "--kallsyms", "absent"}, "--kallsyms: absent: No such file"},
      {{"script", "--symfs", "perf.data"}, "--symfs: perf.data: Not a directory"},
      {{"script", "--vmlinux", "perf.data"}, "not an ELF file"},
      {{"script", "--pid", "five"}, "'five'"},
      {{"report", "--tui"}, "'--tui'"},
      {{"report", "--sort", "comm,parent"}, "'parent'"},
      {{"report", "-g", "fractal"}, "'fractal'"},
      {{"report", "--mem-mode"}, "no data source"},
      {{"report", "--time", "10%/1"}, "percentages"},
  };
  for (const auto& [arguments, message] : refusals) {
    const Printed printed = Perfrig(arguments);
    EXPECT_EQ(printed.exit_code, 2) << message;
    EXPECT_EQ(printed.out, "") << message;
    EXPECT_THAT(printed.err, HasSubstr(message));
  }
}

TEST_F(Reading, ACutRecordingGivesEveryWholeSampleThenTheOffset) {
  Record(3, {.container = Container::kPipe});
  std::string recording = sandbox_.Read("perf.data");
  const RecordHeader header = {RecordType::kSample, CpuMode::kUser};
  const size_t last = recording.rfind(reinterpret_cast<const char*>(&header), std::string::npos,
                                      offsetof(RecordHeader, size));
  ASSERT_NE(last, std::string::npos);
  recording.resize(last + 20);

  const Printed script = Perfrig({"script", "-i", "-", "-F", "period"}, recording);
  const Printed report = Perfrig({"report", "-i", "-", "-g", "none"}, recording);
  EXPECT_EQ(script.out, "        30 \n        30 \n        30 \n");
  EXPECT_THAT(report.out, HasSubstr("Event count (approx.): 90\n"));
  for (const Printed& printed : {script, report}) {
    EXPECT_EQ(printed.exit_code, 2);
    EXPECT_THAT(printed.err, testing::AnyOf(HasSubstr(std::to_string(last)),
                                            HasSubstr(fmt::format("{:#x}", last))));
  }
}

TEST_F(Reading, AFullDiskIsAnErrorAndAClosedPipeEndsQuietly) {
  Record(20'000);
  for (const char* command : {"script", "report", "report --stats"}) {
    const Printed full =
        sandbox_.Run({"sh", "-c", "\"$0\" $1 -i perf.data >/dev/full", BuiltProgram(), command});
    EXPECT_EQ(full.exit_code, 2) << command;
    EXPECT_THAT(full.err, HasSubstr("standard output: cannot write: No space left"));
  }
  const Printed piped = sandbox_.Run(
      {"sh", "-c", "\"$0\" script -i perf.data -F period,ip | head -1", BuiltProgram()});
  EXPECT_EQ(piped.out, "        30 \n");
  EXPECT_EQ(piped.err, "");
}

}  // namespace
}  // namespace perfrig
