#include "runner/results/environment.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "harness/core/base/files.h"

namespace perfrig {
namespace {

// The first processor's. Arm has no model name, only numbers for the maker and the design.
std::string CpuModel() {
  std::map<std::string, std::string> fields;
  const std::string text = ReadFile("/proc/cpuinfo").value_or("");
  for (const auto line : absl::StrSplit(text, '\n')) {
    const std::pair<std::string, std::string> field = absl::StrSplit(line, absl::MaxSplits(':', 1));
    fields.emplace(absl::StripAsciiWhitespace(field.first),
                   absl::StripAsciiWhitespace(field.second));
  }
  if (fields.contains("CPU part")) {
    return fmt::format("implementer {} part {}", fields["CPU implementer"], fields["CPU part"]);
  }
  return fields["model name"];
}

std::vector<std::string> PmuNames() {
  std::vector<std::string> names;
  std::error_code no_sysfs;
  for (const auto& entry :
       std::filesystem::directory_iterator("/sys/bus/event_source/devices", no_sysfs)) {
    names.push_back(entry.path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace

Environment Environment::OfThisMachine() {
  utsname names{};
  uname(&names);
  cpu_set_t usable{};
  const bool counted = sched_getaffinity(0, sizeof usable, &usable) == 0;
  Environment environment = {
      .host = names.nodename,
      .platform = {.kernel = names.release, .architecture = names.machine, .cpu = CpuModel()},
      .cpus = counted ? static_cast<uint64_t>(CPU_COUNT(&usable)) : CPU_SETSIZE,
      .pmus = PmuNames()};
  int level = 0;
  if (absl::SimpleAtoi(ReadFile("/proc/sys/kernel/perf_event_paranoid").value_or(""), &level)) {
    environment.paranoid = level;
  }
  return environment;
}

std::vector<std::pair<std::string, std::string>> Environment::Facts() const {
  std::vector<std::pair<std::string, std::string>> facts = {
      {"host", host},
      {"kernel", platform.kernel},
      {"architecture", platform.architecture},
      {"CPU", platform.cpu},
      {"CPUs", cpus != 0 ? std::to_string(cpus) : ""},
      {"PMUs", absl::StrJoin(pmus, " ")},
      {"perf", platform.perf_version},
      {"paranoid", paranoid ? std::to_string(*paranoid) : ""},
      {"seed", std::to_string(seed)}};
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

}  // namespace perfrig
