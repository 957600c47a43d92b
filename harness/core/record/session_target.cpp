#include "harness/core/record/session_target.h"

#include "harness/core/base/text.h"
#include "harness/core/record/proc_text.h"

namespace perfrig {

Result<std::vector<Tid>> ThreadsOf(const SystemFiles& files, Pid pid) {
  const auto names = files.ListFolder(fmt::format("/proc/{}/task", pid));
  if (!names) return Fail("there is no process {}", pid);
  std::vector<Tid> threads;
  for (const std::string& name : *names) {
    if (const auto tid = ParseUnsigned(name)) threads.push_back(static_cast<Tid>(*tid));
  }
  return threads;
}

std::vector<Tid> AllThreads(const SystemFiles& files) {
  std::vector<Tid> all;
  for (const std::string& name : files.ListFolder("/proc").value_or(std::vector<std::string>())) {
    const auto pid = ParseUnsigned(name);
    if (!pid) continue;
    if (const auto threads = ThreadsOf(files, static_cast<Pid>(*pid))) {
      all.insert(all.end(), threads->begin(), threads->end());
    }
  }
  return all;
}

bool IsAlive(const SystemFiles& files, Tid tid) {
  const auto status = files.ReadFile(fmt::format("/proc/{}/status", tid));
  return status && !FieldOf(*status, "State").starts_with('Z');
}

}  // namespace perfrig
