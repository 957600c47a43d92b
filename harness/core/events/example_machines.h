// Two small sysfs trees, for the parser's tests and its fuzzer.
#pragma once

#include <map>

#include "harness/core/base/system_files.h"

namespace perfrig {

class TextFiles final : public SystemFiles {
 public:
  void Add(const std::string& folder, const std::map<std::string, std::string>& files) {
    for (const auto& [name, text] : files) files_[folder + '/' + name] = text + '\n';
  }

  Result<std::string> ReadFile(const std::string& path) const override {
    const auto found = files_.find(path);
    if (found == files_.end()) return FailErrno(path, ENOENT);
    return found->second;
  }

  Result<std::vector<std::string>> ListFolder(const std::string& path) const override {
    const std::string prefix = path + '/';
    std::vector<std::string> names;
    for (auto at = files_.lower_bound(prefix); at != files_.end() && at->first.starts_with(prefix);
         ++at) {
      const std::string rest = at->first.substr(prefix.size());
      const std::string name = rest.substr(0, rest.find('/'));
      if (names.empty() || names.back() != name) names.push_back(name);
    }
    if (names.empty()) return FailErrno(path, ENOENT);
    return names;
  }

 private:
  std::map<std::string, std::string> files_;
};

inline TextFiles ExampleServer() {
  TextFiles files;
  files.Add("/sys/bus/event_source/devices",
            {{"cpu/type", "4"},
             {"cpu/format/event", "config:0-7,32-35"},
             {"cpu/format/umask", "config:8-15"},
             {"cpu/format/inv", "config:23"},
             {"cpu/format/ldlat", "config1:0-15"},
             {"cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3"},
             {"cpu/events/chosen", "event=0x10,umask=?"},
             {"power/type", "11"},
             {"power/cpumask", "0"},
             {"power/format/event", "config:0-7"},
             {"power/events/energy-pkg", "event=0x02"},
             {"power/events/energy-pkg.scale", "2.5e-1"},
             {"power/events/energy-pkg.unit", "Joules"},
             {"software/type", "1"},
             {"uncore_imc_0/type", "12"},
             {"uncore_imc_0/cpumask", "0"},
             {"uncore_imc_0/events/reads", "config=4"},
             {"uncore_imc_1/type", "13"},
             {"uncore_imc_1/cpumask", "0"},
             {"uncore_imc_1/events/reads", "config=4"}});
  files.Add("/sys/kernel/tracing/events", {{"enable", "0"},
                                           {"sched/enable", "0"},
                                           {"sched/sched_switch/id", "300"},
                                           {"sched/sched_wakeup/id", "301"}});
  return files;
}

inline TextFiles ExampleHybrid() {
  TextFiles files;
  files.Add("/sys/bus/event_source/devices", {{"cpu_core/type", "4"},
                                              {"cpu_core/cpus", "0-1"},
                                              {"cpu_core/format/event", "config:0-7"},
                                              {"cpu_atom/type", "10"},
                                              {"cpu_atom/cpus", "2-3"},
                                              {"cpu_atom/format/event", "config:0-7"}});
  return files;
}

}  // namespace perfrig
