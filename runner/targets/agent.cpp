#include "runner/targets/agent.h"

#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/files.h"
#include "runner/results/results_json.h"
#include "runner/schedule/interruption.h"
#include "runner/schedule/local_run.h"
#include "runner/schedule/stopwatch.h"
#include "runner/targets/kernel_watch.h"

namespace perfrig {
namespace {

constexpr double kHeartbeatSeconds = 1;

class EventSender : public RunObserver {
 public:
  void OnEnvironment(const Environment& environment) override {
    Send({.environment = environment});
  }
  void OnResult(CaseResult result) override { Send({.result = std::move(result)}); }
  void OnIdle() override {
    if (silence_.seconds() > kHeartbeatSeconds) Send({});
  }
  void OnStart(const std::string& id) override {
    Send({.started = id});
    // The name must be out of the serial port before the case can take the kernel down. tcdrain()
    // would sleep for whole ticks.
    int queued = 0;
    while (isatty(STDOUT_FILENO) != 0 && ioctl(STDOUT_FILENO, TIOCOUTQ, &queued) == 0 &&
           queued > 0) {
      sched_yield();
    }
  }

  void Send(const RunEvent& event) {
    if (!WriteAll(STDOUT_FILENO, ToJsonLine(event))) std::raise(SIGTERM);
    silence_ = {};
  }

 private:
  Stopwatch silence_;
};

Result<void> Run(const AgentRequest& request, const Catalog& catalog, RunObserver& observer) {
  Plan plan = {.catalog = catalog, .options = request.options};
  for (const std::string& id : request.ids) {
    plan.cases.push_back(catalog.Find(id));
    if (plan.cases.back() == nullptr)
      return Fail("the agent is another build: it has no case {}", id);
  }
  if (plan.options.settings.disposable_kernel) {
    plan.options.inspect = std::bind_front(&KernelWatch::Inspect, std::make_shared<KernelWatch>());
  }
  return RunHere(plan, observer);
}

// The kernel shows each object's counts in debugfs, under the object's path on the build machine.
// The port is slow, so this sends only perf_event's own, and those in a kernel with few of them.
void SendKernelCounts(EventSender& sender) {
  namespace fs = std::filesystem;
  constexpr std::string_view kRoot = "/sys/kernel/debug/gcov";
  constexpr size_t kFew = 100;
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(kRoot, error), end; entry != end;
       entry.increment(error)) {
    if (entry->path().extension() == ".gcda") paths.push_back(entry->path());
  }
  for (const std::string& path : paths) {
    if (paths.size() > kFew && path.find("/events/") == path.npos) continue;
    sender.Send({.counts = {{path.substr(kRoot.size()), ReadFile(path).value_or("")}}});
  }
}

}  // namespace

void ServeRequest(const AgentRequest& request, const Result<Catalog>& catalog) {
  CatchInterruptions();
  EventSender sender;
  sender.Send({});
  const Result<void> outcome = catalog ? Run(request, *catalog, sender) : Failure(catalog.error());
  if (!request.options.settings.gcov_prefix.empty()) SendKernelCounts(sender);
  sender.Send({.end = outcome ? "" : outcome.error().ToString()});
}

}  // namespace perfrig
