#include "fakes/kernel/fake_sysfs.h"

namespace perfrig {
namespace {

// As sysfs lists them: "0-3,6".
std::string CpuRanges(const std::vector<Cpu>& cpus) {
  std::string text;
  for (size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && Raw(cpus[last + 1]) == Raw(cpus[last]) + 1) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ",", cpus[first]);
    if (last > first) text += fmt::format("-{}", cpus[last]);
  }
  return text;
}

class TreeBuilder {
 public:
  template <typename Value>
  void Add(const std::string& path, const Value& value) {
    std::string& content = tree_[path] = fmt::format("{}", value);
    if (!content.ends_with('\n')) content += '\n';
  }

  // Linux has a link under the bus to each device. Tools use both paths.
  template <typename Value>
  void AddToPmu(std::string_view pmu, std::string_view name, const Value& value) {
    Add(fmt::format("/sys/bus/event_source/devices/{}/{}", pmu, name), value);
    Add(fmt::format("/sys/devices/{}/{}", pmu, name), value);
  }

  void AddCorePmu(const PmuModel& pmu) {
    AddToPmu(pmu.name, "type", Raw(pmu.type));
    AddToPmu(pmu.name, "perf_event_mux_interval_ms", 1);
    if (!pmu.cpus.empty()) AddToPmu(pmu.name, "cpus", CpuRanges(pmu.cpus));
    if (pmu.max_precise != 0) AddToPmu(pmu.name, "caps/max_precise", pmu.max_precise);
    if (pmu.branch_records != 0) AddToPmu(pmu.name, "caps/branches", pmu.branch_records);
    for (const auto& [name, value] : pmu.caps) AddToPmu(pmu.name, "caps/" + name, value);
    for (const auto& [name, bits] : pmu.formats) AddToPmu(pmu.name, "format/" + name, bits);
    for (const PmuEventModel& event : pmu.events) {
      if (!event.terms.empty()) AddToPmu(pmu.name, "events/" + event.name, event.terms);
    }
  }

  // One package and one node, with a core for each CPU.
  void AddTopology(int cpus) {
    const std::string all = cpus == 1 ? "0" : fmt::format("0-{}", cpus - 1);
    for (const char* list : {"cpu/online", "cpu/possible", "cpu/present", "node/node0/cpulist"}) {
      Add(fmt::format("/sys/devices/system/{}", list), all);
    }
    Add("/sys/devices/system/node/online", 0);
    for (int cpu = 0; cpu < cpus; ++cpu) {
      const std::string folder = fmt::format("/sys/devices/system/cpu/cpu{}/", cpu);
      Add(folder + "online", 1);
      for (const char* name : {"physical_package_id", "die_id"})
        Add(folder + "topology/" + name, 0);
      for (const char* name : {"core_id", "core_cpus_list", "thread_siblings_list"}) {
        Add(folder + "topology/" + name, cpu);
      }
      for (const char* name : {"package_cpus_list", "die_cpus_list", "core_siblings_list"}) {
        Add(folder + "topology/" + name, all);
      }
    }
  }

  FileTree Take() { return std::move(tree_); }

 private:
  FileTree tree_;
};

}  // namespace

FileTree FakeSystemFiles(const MockMachine& machine) {
  const HardwareModel& hardware = machine.hardware();
  TreeBuilder tree;
  tree.AddToPmu("software", "type", Raw(EventType::kSoftware));
  tree.AddToPmu("breakpoint", "type", Raw(EventType::kBreakpoint));
  for (const PmuModel& pmu : hardware.pmus) tree.AddCorePmu(pmu);
  tree.AddTopology(hardware.cpus);
  tree.Add("/proc/sys/kernel/osrelease", kMockKernelRelease);
  tree.Add("/proc/sys/kernel/nmi_watchdog", hardware.host.watchdog ? 1 : 0);
  tree.Add("/proc/sys/kernel/perf_event_mlock_kb", 516);
  for (const auto& [path, content] : hardware.files) tree.Add(path, content);
  FileTree files = tree.Take();
  UpdateSysctlFiles(machine, files);
  return files;
}

void UpdateSysctlFiles(const MockMachine& machine, FileTree& tree) {
  const auto update = [&](std::string_view name, auto value) {
    const std::string path = fmt::format("/proc/sys/kernel/perf_event_{}", name);
    if (!machine.hardware().files.contains(path)) tree[path] = fmt::format("{}\n", value);
  };
  update("paranoid", machine.sysctls().paranoid);
  update("max_sample_rate", machine.sysctls().max_sample_rate);
  update("max_stack", machine.sysctls().max_stack);
}

}  // namespace perfrig
