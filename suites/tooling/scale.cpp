// Machines as large as real ones: many of each thing, in no order, with long names that start
// alike.
#include <linux/perf_event.h>

#include <numeric>
#include <random>

#include "harness/core/base/byte_writer.h"
#include "harness/subjects/tool/tool_rig.h"
#include "harness/suite/define.h"

namespace perfrig {
namespace {

DEFINE_SUITE(scale, "Many symbols, maps, modules, tasks, events and frames", .on = kCore | kPerf);

constexpr Pid kPid{100};
constexpr Address kBase{0x7f00'0000'0000};

// A history, and what each of its samples must give.
struct Trace {
  void Want(std::vector<std::pair<std::string, std::string>> values) {
    expected.rows.push_back({std::move(values), {__FILE__, __LINE__}});
  }
  void Check(ToolRig& rig, const RecordingForm& form = {}) const {
    ASSERT_OK(rig.Install(machine, form));
    rig.Expect({.output = expected, .location = {__FILE__, __LINE__}});
  }

  FakeMachine machine;
  ExpectedSamples expected;
};

// Each number below `count` once, out of order.
std::vector<uint64_t> Scrambled(uint64_t count) {
  uint64_t stride = count * 5 / 8;
  while (std::gcd(stride, count) != 1) ++stride;
  std::vector<uint64_t> numbers(count);
  for (uint64_t i = 0; i < count; ++i) numbers[i] = i * stride % count;
  return numbers;
}

std::string Hex(uint64_t number) { return FormatValue(ValueKind::kHex, number); }

DEFINE_CASE(scale, symbols_pass_16_bits_in_number_and_size) {
  constexpr uint64_t kSymbols = 66'000;
  constexpr uint64_t kFirst = 0x40000;
  const std::string scope(300, 'n');
  FakeObject object{.name = "lib", .imports = {fmt::format("_ZN300{}6importE", scope)}};
  object.symbols = {{"without_a_size", ElfAddress{0x1000}},
                    {fmt::format("_ZN300{}3oneE", scope), ElfAddress{0x30000}, 8},
                    {std::string(2000, 'p') + "lain", ElfAddress{0x30008}, 8}};
  for (const uint64_t i : Scrambled(kSymbols)) {
    object.symbols.push_back({fmt::format("f{}", i), ElfAddress{kFirst + 4 * i}, 3});
  }
  object.segments = {{.size = 0x100000}};
  Trace trace;
  trace.machine.AddObject(object);
  trace.machine.Mmap(kPid, kBase, 0x101000, "lib");
  const auto sample = [&](uint64_t offset, std::string name, uint64_t within) {
    trace.machine.AddSample(kPid, kBase + offset);
    trace.Want({{"sym", std::move(name)}, {"symoff", Hex(within)}});
  };
  sample(0x2ffff, "without_a_size", 0x2efff);
  sample(0x30001, scope + "::one", 1);
  sample(0x3000a, object.symbols[2].name, 2);
  sample(0x100013, scope + "::import@plt", 3);
  for (uint64_t i = kSymbols - 1; i > 150; i -= 151)
    sample(kFirst + 4 * i + i % 3, fmt::format("f{}", i), i % 3);
  trace.Check(rig);
}

DEFINE_CASE(scale, a_thousand_maps_with_long_paths_pass_to_a_child) {
  constexpr uint64_t kMaps = 1100;
  constexpr Pid kChild{200};
  const auto path = [](uint64_t i) {
    const std::string folder = '/' + std::string(250, 'd');
    return fmt::format("{0}{0}{0}{0}{0}/{1}/lib.so.{2}", folder, i / 100, i % 100);
  };
  Trace trace;
  for (const uint64_t i : Scrambled(kMaps))
    trace.machine.Mmap(kPid, kBase + i * 0x2000, 0x1000, path(i));
  trace.machine.Add(
      {CpuMode::kUser, ForkRecord{kChild, kPid, MainThreadOf(kChild), MainThreadOf(kPid)}});
  // Over 300 of the parent's, and half of the one after them.
  trace.machine.Mmap(kPid, kBase + 100 * 0x2000, 300 * 0x2000 + 0x800, "/wide");
  for (uint64_t i = 0; i < kMaps; ++i) {
    trace.machine.AddSample(kChild, kBase + i * 0x2000);
    trace.Want({{"dso", path(i)}});
    trace.machine.AddSample(kPid, kBase + i * 0x2000 + 0xfff);
    trace.Want({{"dso", i >= 100 && i < 400 ? "/wide" : path(i)}});
  }
  trace.Check(rig);
}

DEFINE_CASE(scale, modules_and_bpf_programs_load_in_any_order) {
  constexpr uint64_t kModules = 40;
  constexpr uint64_t kPrograms = 150;
  constexpr uint64_t kText = 0xffff'ffff'8100'0000;
  constexpr uint64_t kRoom = 0x40000;
  const auto module_at = [](uint64_t i) { return 0xffff'ffff'c000'0000 + i * kRoom; };
  const auto program_at = [](uint64_t i) { return Address{0xffff'ffff'a000'0000 + i * 0x40}; };
  // Each is the start of the next one's name.
  const auto module = [](uint64_t i) { return "nf_conntrack" + std::string(i, 'x'); };
  const auto program = [](uint64_t i) {
    return fmt::format("bpf_prog_0123456789abcdef_{}{}", std::string(80, 'p'), i);
  };
  Trace trace;
  FakeMachine& machine = trace.machine;
  machine.AddObject({"kernel",
                     "[kernel.kallsyms]_text",
                     FakeObject::Kind::kKernel,
                     {{"_text", ElfAddress{kText}},
                      {"large", ElfAddress{kText + 0x10}},
                      {"_etext", ElfAddress{kText + kRoom}}}});
  machine.Mmap(Pid::kNone, Address{kText}, kRoom, "kernel", FileOffset{kText});
  for (const uint64_t i : Scrambled(kModules)) {
    machine.AddObject({module(i),
                       fmt::format("/lib/modules/{}/{}.ko", std::string(100, 'v'), module(i)),
                       FakeObject::Kind::kModule,
                       {{fmt::format("first_{}", i), ElfAddress{module_at(i)}},
                        {fmt::format("last_{}", i), ElfAddress{module_at(i) + 0x20000}}}});
    const FakeObject& added = *machine.FindObject(module(i));
    machine.Add({CpuMode::kKernel, Mmap2Record{.pid = Pid::kNone,
                                               .start = Address{module_at(i)},
                                               .size = kRoom,
                                               .path = machine.Keep(added.path)}});
  }
  machine.AddSample(kPid, Address{kText + kRoom - 1});
  trace.Want({{"sym", "large"}});
  for (const uint64_t i : Scrambled(kPrograms)) {
    machine.Add({CpuMode::kKernel, KsymbolRecord{program_at(i), 0x40, KsymbolRecord::kBpf, 0,
                                                 machine.Keep(program(i))}});
  }
  for (uint64_t i = 0; i < kPrograms; i += 3) {
    machine.Add(
        {CpuMode::kKernel, KsymbolRecord{program_at(i), 0x40, KsymbolRecord::kBpf,
                                         KsymbolRecord::kUnregister, machine.Keep(program(i))}});
  }
  for (uint64_t i = 0; i < kModules; ++i) {
    machine.AddSample(kPid, Address{module_at(i) + 0x1ffff});
    trace.Want({{"sym", fmt::format("first_{}", i)}, {"dso", '[' + module(i) + ']'}});
  }
  // A module's last symbol has a page or two. In earlier releases it reached the next module.
  if (rig.version() >= Version{6, 12}) {
    machine.AddSample(kPid, Address{module_at(1) - 1});
    trace.Want({{"sym", "[unknown]"}});
  }
  for (uint64_t i = 0; i < kPrograms; ++i) {
    machine.AddSample(kPid, program_at(i) + 0x3f);
    trace.Want({{"sym", i % 3 == 0 ? "[unknown]" : program(i)}});
  }
  trace.Check(rig);
}

// Each CPU's records stand together, as a recorder stores them.
Trace Crowd(int cpus) {
  constexpr uint64_t kTasks = 1500;
  constexpr uint64_t kEvents = 300;
  constexpr uint64_t kSampled = 2 * FakeMachine::kFirstTime;
  const auto tid = [](uint64_t i) { return Tid{static_cast<int>(4'194'303 - i * 2048)}; };
  const auto pid = [&](uint64_t i) { return Pid{Raw(tid(i - i % 300))}; };
  const auto comm = [](uint64_t i) { return fmt::format("pool-worker{:04}", i); };
  const auto event = [](uint64_t i) { return fmt::format("cpu/event={}/", i % kEvents); };
  const auto cpu = [&](uint64_t i) { return Cpu{static_cast<int>(i % cpus * (1024 / cpus))}; };
  Trace trace;
  trace.machine.events.clear();
  for (uint64_t i = 0; i < kEvents; ++i) {
    Attr attr = kUsualAttr;
    attr.type = EventType::kRaw;
    attr.config = i;
    trace.machine.events.push_back(Event::Of(attr, {EventId{(i + 1) << 32 | 1}}, event(i)));
  }
  for (uint64_t first = 0; first < static_cast<uint64_t>(cpus); ++first) {
    for (uint64_t i = first; i < kTasks; i += cpus) {
      for (const std::string& name : {comm(0), comm(i)}) {
        trace.machine.Add({CpuMode::kUser,
                           CommRecord{pid(i), tid(i), trace.machine.Keep(name)},
                           {.time = 1 + 2 * i + (name == comm(i) ? 1 : 0), .cpu = cpu(i)}});
      }
    }
    for (uint64_t i = first; i < kTasks; i += cpus) {
      trace.machine.Add(
          {CpuMode::kUser,
           Sample{.pid = pid(i), .tid = tid(i), .time = kSampled + i, .cpu = cpu(i), .period = 1}},
          i % kEvents);
    }
  }
  for (uint64_t i = 0; i < kTasks; ++i) {
    trace.Want({{"comm", comm(i)},
                {"pid", fmt::format("{}", pid(i))},
                {"tid", fmt::format("{}", tid(i))},
                {"cpu", fmt::format("{}", cpu(i))},
                {"event", event(i)}});
  }
  return trace;
}

DEFINE_CASE(scale, tasks_cpus_and_events_stay_apart) { Crowd(256).Check(rig); }

DEFINE_CASE(scale, a_directory_has_a_file_for_each_of_many_cpus) {
  Crowd(32).Check(rig, {"directory", Container::kDirectory});
}

// Samples of a child, whose stacks nearly fill a record and do not compress.
Trace DeepStacks(size_t samples) {
  constexpr uint64_t kFrames = 120;
  constexpr uint64_t kFrameSize = 480;
  constexpr Pid kChild{200};
  FakeObject object{.name = "lib"};
  ByteWriter stack(ByteOrder::little);
  std::string names;
  std::mt19937_64 random(kFrames);
  for (uint64_t i = 0; i < kFrames; ++i) {
    const uint64_t start = 0x1000 + i * 0x10;
    object.symbols.push_back({.name = fmt::format("f{}", i),
                              .address = ElfAddress{start},
                              .size = 0x10,
                              .frame_size = kFrameSize});
    names += fmt::format("{}f{}", i == 0 ? "" : kFrameSeparator, i);
    // Each call is its function's last instruction, so it returns to the first byte of another.
    stack.WriteZeros(kFrameSize - 8);
    stack.Write<uint64_t>(i + 1 < kFrames ? Raw(kBase) + start + 0x20 : 0);
  }
  Trace trace;
  FakeMachine& machine = trace.machine;
  machine.features.arch = "x86_64";
  machine.events[0].attr.sample_regs_user = 0x1c0;  // BP, SP and IP.
  machine.events[0].attr.sample_stack_user = stack.size();
  machine.AddObject(object);
  machine.Mmap(kPid, kBase, 0x4000, "lib");
  machine.Add({CpuMode::kUser, ForkRecord{kChild, kPid, MainThreadOf(kChild), MainThreadOf(kPid)}});
  Sample sample{.ip = kBase + 0x1000, .pid = kChild, .tid = MainThreadOf(kChild), .period = 1};
  sample.user_registers = {PERF_SAMPLE_REGS_ABI_64,
                           machine.Keep(std::vector<uint64_t>{0, 0x7ffc'0000, Raw(sample.ip)})};
  sample.user_stack.valid_size = stack.size();
  for (size_t i = 0; i < samples; ++i) {
    std::vector<std::byte> bytes(stack.bytes().begin(), stack.bytes().end());
    for (size_t at = 0; at < bytes.size(); ++at) {
      if (at % kFrameSize < kFrameSize - 8) bytes[at] = static_cast<std::byte>(random());
    }
    sample.user_stack.bytes = machine.Keep(std::move(bytes));
    machine.Add({CpuMode::kUser, sample}, 0,
                SampleField::kCallchain | SampleField::kRegsUser | SampleField::kStackUser);
    trace.Want({{"callchain", names}});
  }
  trace.expected.options = {"--no-inline"};
  return trace;
}

DEFINE_CASE(scale, a_deep_stack_is_unwound_in_a_child, .needs = {"perf.unwind_x86_64"}) {
  DeepStacks(1).Check(rig);
}

DEFINE_CASE(scale, a_deep_stack_may_lie_across_compressed_records,
            .needs = {"perf.unwind_x86_64", "perf.zstd"}) {
  DeepStacks(6).Check(rig, {.name = "zstd", .compressed = true});
}

}  // namespace
}  // namespace perfrig
