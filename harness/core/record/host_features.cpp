#include "harness/core/record/host_features.h"

#include <sys/utsname.h>

#include <algorithm>

#include "harness/core/base/text.h"
#include "harness/core/base/text_pieces.h"
#include "harness/core/events/pmu.h"
#include "harness/core/events/tracepoints.h"
#include "harness/core/perfdata/tracing_data.h"
#include "harness/core/record/proc_text.h"
#include "harness/core/record/ring_buffer.h"

namespace perfrig {
namespace {

void AddOnce(std::vector<std::string>& lists, const Result<std::string>& file) {
  if (!file) return;
  const std::string list(Trimmed(*file));
  if (std::find(lists.begin(), lists.end(), list) == lists.end()) lists.push_back(list);
}

void AddCpus(const SystemFiles& files, Features& features) {
  const std::string root = "/sys/devices/system/cpu";
  const auto online = OnlineCpus(files);
  if (!online || online->empty()) return;
  const auto present = ParseCpuList(files.ReadFile(root + "/present").value_or(""));
  const Cpu last = present && !present->empty() ? present->back() : online->back();
  features.cpus = {static_cast<uint32_t>(Raw(last) + 1), static_cast<uint32_t>(online->size())};
  CpuTopology topology;
  for (int cpu = 0; cpu <= Raw(last); ++cpu) {
    const std::string folder = fmt::format("{}/cpu{}/topology/", root, cpu);
    const auto id = [&](const char* name) -> int32_t {
      return ReadNumber(files, folder + name).value_or(-1);
    };
    AddOnce(topology.sockets, files.ReadFile(folder + "core_siblings_list"));
    AddOnce(topology.threads, files.ReadFile(folder + "thread_siblings_list"));
    AddOnce(topology.dies, files.ReadFile(folder + "die_cpus_list"));
    topology.cpus.push_back({id("core_id"), id("physical_package_id"), id("die_id")});
  }
  if (!topology.sockets.empty()) features.cpu_topology = std::move(topology);
}

void AddPmus(const SystemFiles& files, Features& features) {
  for (const Pmu& pmu : Pmu::All(files)) {
    features.pmus.push_back({pmu.type(), pmu.name()});
    if (pmu.is_core() && pmu.cpus()) {
      features.hybrid_cpus.push_back({pmu.name(), FormatCpuList(*pmu.cpus())});
    }
    // A reader needs these to stitch LBR stacks and to decode IBS samples.
    std::vector<NamedText> capabilities;
    for (const std::string& name : pmu.List("caps")) {
      capabilities.push_back({name, pmu.Read("caps/" + name).value_or("")});
    }
    if (pmu.name() == "cpu") {
      features.cpu_capabilities = std::move(capabilities);
    } else if (!capabilities.empty()) {
      features.pmu_capabilities.push_back({pmu.name(), std::move(capabilities)});
    }
  }
  if (features.hybrid_cpus.size() == 1) features.hybrid_cpus.clear();
}

// "VENDOR,FAMILY,MODEL,STEPPING", which only x86 has.
std::optional<std::string> CpuId(std::string_view cpuinfo) {
  if (FieldOf(cpuinfo, "vendor_id").empty()) return std::nullopt;
  return fmt::format("{},{},{},{}", FieldOf(cpuinfo, "vendor_id"), FieldOf(cpuinfo, "cpu family"),
                     FieldOf(cpuinfo, "model"), FieldOf(cpuinfo, "stepping"));
}

}  // namespace

Features HostFeatures(const SystemFiles& files) {
  Features features;
  utsname names{};
  uname(&names);
  features.hostname = names.nodename;
  features.os_release = names.release;
  features.arch = names.machine;
  const std::string cpuinfo = files.ReadFile("/proc/cpuinfo").value_or("");
  if (const auto model = FieldOf(cpuinfo, "model name"); !model.empty()) {
    features.cpu_description = model;
  }
  features.cpu_id = CpuId(cpuinfo);
  const std::string meminfo = files.ReadFile("/proc/meminfo").value_or("");
  const std::string_view memory = FieldOf(meminfo, "MemTotal");
  features.total_memory_kb = ParseUnsigned(memory.substr(0, memory.find(' ')));
  AddCpus(files, features);
  AddPmus(files, features);
  return features;
}

ClockData ReferenceTime(clockid_t clock) {
  const auto now = [](clockid_t which) {
    timespec time{};
    clock_gettime(which, &time);
    return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
  };
  return {static_cast<uint32_t>(clock), now(CLOCK_REALTIME), now(clock)};
}

Result<std::string> CollectTracingData(const SystemFiles& files,
                                       const std::set<std::string>& tracepoints) {
  const std::string root = PERFRIG_TRY(FindTracefs(files));
  const auto read = [&](const std::string& path) {
    return files.ReadFile(root + "/events/" + path);
  };
  TracingData data{.long_size = sizeof(long), .page_size = static_cast<uint32_t>(PageSize())};
  data.page_header = PERFRIG_TRY(read("header_page"));
  data.event_header = PERFRIG_TRY(read("header_event"));
  data.printk_formats = files.ReadFile(root + "/printk_formats").value_or("");
  for (const std::string& tracepoint : tracepoints) {
    const size_t colon = tracepoint.find(':');
    const std::string system = tracepoint.substr(0, colon);
    data.formats.push_back(
        {system, PERFRIG_TRY(read(system + '/' + tracepoint.substr(colon + 1) + "/format"))});
  }
  return EncodeTracingData(data);
}

}  // namespace perfrig
