#include "runner/measure/session_options.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "fakes/programs/client_kernel.h"
#include "harness/core/base/subprocess.h"
#include "harness/core/events/event_parser.h"
#include "harness/core/events/pmu.h"

namespace perfrig {
namespace {

Result<std::vector<int32_t>> ParseIds(std::string_view list) {
  std::vector<int32_t> ids;
  for (const std::string_view item : SplitList(list)) {
    ids.push_back(static_cast<int32_t>(PERFRIG_TRY(ParseNumberBetween(item, 1, INT32_MAX))));
  }
  return ids;
}

// An empty list, as from `-p $(pidof gone)`, must not turn into the whole machine.
OptionHandler IdList(std::string& into) {
  return [&into](const std::string& text) -> Result<void> {
    if (PERFRIG_TRY(ParseIds(text)).empty()) return Fail("the list is empty");
    into += (into.empty() ? "" : ",") + text;
    return {};
  };
}

}  // namespace

Kernel& SessionKernel() {
  static const std::unique_ptr<Kernel> kKernel = KernelOfThisProcess();
  return *kKernel;
}

std::vector<Option> SessionOptions::Options(std::vector<Option> own) {
  const auto set_cpus = [this](const std::string& text) -> Result<void> {
    cpus = PERFRIG_TRY(ParseCpuList(text));
    if (cpus->empty()) return Fail("the list is empty");
    return {};
  };
  std::vector<Option> options = {
      {"-e,--event", &events, "Events, separated by commas; may be repeated", "EVENTS"},
      {"-p,--pid", IdList(pids), "Observe these running processes", "PID,..."},
      {"-t,--tid", IdList(tids), "Observe these running threads", "TID,..."},
      {"-a,--all-cpus", &all_cpus, "Observe everything, on every CPU"},
      {"-C,--cpu", set_cpus, "Observe these CPUs, such as 0,2-3", "CPUS"},
      {"-i,--no-inherit", &no_inherit, "Leave out the target's new threads and children"},
  };
  options.insert(options.end(), own.begin(), own.end());
  options.push_back({"PROGRAM", &program, "Run this, and stop when it ends"});
  return options;
}

Result<void> SessionOptions::Check() const {
  if (all_cpus && attaches()) return Fail("-a observes everything, so it cannot go with -p or -t");
  if (!program.argv.empty() && !FindProgram(program.argv[0])) {
    return Fail("cannot run {}: no such executable", program.argv[0]);
  }
  return {};
}

Result<std::vector<GroupSpec>> SessionOptions::Events(const SystemFiles& files) const {
  std::vector<GroupSpec> groups;
  for (const std::string& text : events) {
    for (GroupSpec& group : PERFRIG_TRY(ParseEvents(text, files)))
      groups.push_back(std::move(group));
  }
  return groups;
}

Result<SessionTarget> SessionOptions::Resolve(const SystemFiles& files, Pid started) const {
  SessionTarget target{.cpus = cpus.value_or(CpuList())};
  if (cpus) {
    const CpuList online = PERFRIG_TRY(OnlineCpus(files));
    if (Intersection(*cpus, online) != *cpus) {
      return Fail("-C {}: the online CPUs are {}", FormatCpuList(*cpus), FormatCpuList(online));
    }
  }
  for (const int32_t pid : PERFRIG_TRY(ParseIds(pids))) {
    const std::vector<Tid> threads = PERFRIG_TRY(ThreadsOf(files, Pid{pid}));
    target.threads.insert(target.threads.end(), threads.begin(), threads.end());
  }
  for (const int32_t tid : PERFRIG_TRY(ParseIds(tids))) {
    if (!IsAlive(files, Tid{tid})) return Fail("there is no thread {}", tid);
    target.threads.push_back(Tid{tid});
  }
  // A thread that is named twice must not count twice.
  std::sort(target.threads.begin(), target.threads.end());
  target.threads.erase(std::unique(target.threads.begin(), target.threads.end()),
                       target.threads.end());
  if (!attaches() && !cpu_wide()) return SessionTarget{{MainThreadOf(started)}, {}, true};
  return target;
}

std::string SessionOptions::Title() const {
  if (!pids.empty()) return fmt::format("process id '{}'", pids);
  if (!tids.empty()) return fmt::format("thread id '{}'", tids);
  if (cpus) return fmt::format("'CPU(s) {}'", FormatCpuList(*cpus));
  return fmt::format("'{}'", cpu_wide() ? "system wide" : absl::StrJoin(program.argv, " "));
}

}  // namespace perfrig
