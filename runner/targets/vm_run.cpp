#include "runner/targets/vm_run.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <unistd.h>

#include <filesystem>

#include "runner/results/printable.h"
#include "runner/schedule/job.h"
#include "runner/schedule/stopwatch.h"
#include "runner/targets/agent_program.h"
#include "runner/targets/agent_request.h"
#include "runner/targets/deliver.h"
#include "runner/targets/kernel_image.h"

namespace perfrig {
namespace {

// Seconds. A kernel with sanitizers boots slowly under emulation. KVM that is nested may hang.
constexpr double kBootPatience = 180;
constexpr double kTrialBootPatience = 15;
// The agent speaks every second.
constexpr double kSilencePatience = 25;
// The verdict is red long before this much time has gone on hangs and reboots.
constexpr double kMostLostSeconds = 180;

constexpr size_t kConsoleLines = 40;

// The start of an oops or a panic says the most, so take it from there if there is one.
std::string ConsoleTail(const std::string& console) {
  std::vector<std::string> lines = absl::StrSplit(console, '\n', absl::SkipWhitespace());
  size_t first = lines.size() - std::min(lines.size(), kConsoleLines);
  for (size_t i = lines.size(); i-- > 0 && lines.size() - i < 3 * kConsoleLines;) {
    for (const char* start : {"BUG:", "kernel BUG", "Oops", "Unable to handle", "Kernel panic"}) {
      if (lines[i].find(start) != std::string::npos) first = std::min(first, i);
    }
  }
  lines.erase(lines.begin(), lines.begin() + static_cast<ptrdiff_t>(first));
  return PrefixLines("  ", absl::StrJoin(lines, "\n"));
}

class VmRun {
 public:
  VmRun(VmSpec spec, bool may_fall_back, const Plan& plan, RunObserver& observer)
      : spec_(std::move(spec)), may_fall_back_(may_fall_back), plan_(plan), observer_(observer) {
    PlanOptions& options = request_.options;
    options.settings.disposable_kernel = true;
    options.disruptive = true;
    // One at a time, so that there is no doubt about whose panic or warning it is.
    if (options.jobs == 0) options.jobs = 1;
    if (spec_.architecture != Environment::OfThisMachine().platform.architecture)
      options.slowness = 2;
  }

  Result<void> Run() {
    const MappedFile program = PERFRIG_TRY(AgentProgram(spec_.architecture));
    while (!request_.ids.empty()) {
      if (lost_seconds_ > kMostLostSeconds * request_.options.slowness) {
        return Fail("gave up after {:.0f} s of kernel hangs, panics and reboots", lost_seconds_);
      }
      const Stopwatch boot;
      const auto vm =
          PERFRIG_TRY(VirtualMachine::Boot(spec_, program.bytes(), request_.ToJsonLine()));
      if (!PERFRIG_TRY(AwaitBoot(*vm))) continue;
      lost_seconds_ += boot.seconds();
      PERFRIG_TRY(Follow(*vm));
    }
    return {};
  }

 private:
  // False if it is worth another try, without KVM.
  Result<bool> AwaitBoot(VirtualMachine& vm) {
    const bool is_trial = std::exchange(may_fall_back_, false);
    const auto greeting =
        vm.lines().Next(is_trial ? kTrialBootPatience : kBootPatience, [&] { observer_.OnIdle(); });
    if (greeting) return true;
    if (greeting.error().error_number == EINTR) return Failure(greeting.error());
    if (!is_trial) return Fail("{} did not boot\n{}", spec_.image, ConsoleTail(vm.Console()));
    spec_.accelerator = Accelerator::kTcg;
    return false;
  }

  double Patience() const {
    constexpr double kLeast = 5;
    return std::max(
        kLeast, request_.options.timeout.value_or(kSilencePatience * request_.options.slowness));
  }

  // The guest keeps the time limit itself, but an emulated clock can run far slower than ours.
  double Deadline(const std::string& running) const {
    const Case* entry = plan_.catalog.Find(running);
    return request_.options.TimeoutFor(entry != nullptr ? entry->traits.timeout : 0) + Patience();
  }

  // Until this boot is of no more use.
  Result<void> Follow(VirtualMachine& vm) {
    std::string running;
    Stopwatch since_start;
    while (true) {
      auto line = vm.lines().Next(Patience(), [&] { observer_.OnIdle(); });
      if (since_start.seconds() > Deadline(running)) line = FailErrno(running, ETIMEDOUT);
      if (!line) {
        lost_seconds_ += since_start.seconds();
        return Blame(running, line.error(), vm.Console(), since_start.seconds());
      }
      RunEvent event = PERFRIG_TRY(InContext("the VM's results", ParseEvent(*line)));
      if (event.end && !event.end->empty()) return Fail("{}", *event.end);
      if (event.end)
        return request_.ids.empty() ? Result<void>() : Fail("the VM lost some results");
      if (event.counts) PERFRIG_TRY(KeepCounts(*event.counts));
      if (!event.started.empty()) {
        running = event.started;
        since_start = {};
      }
      if (!Pass(std::move(event), vm)) {
        lost_seconds_ += since_start.seconds();
        return {};
      }
    }
  }

  Result<void> KeepCounts(const SentFile& file) const {
    const std::string& prefix = plan_.options.settings.gcov_prefix;
    if (prefix.empty()) return Fail("the VM sent a file unasked");
    // As an absolute path in normal form, it cannot climb out of the prefix.
    return WriteFile(prefix + std::filesystem::path('/' + file.path).lexically_normal().native(),
                     file.content);
  }

  // Hands an event on. False if the kernel cannot be trusted with more cases: after a timeout,
  // a CPU may be stuck in it.
  bool Pass(RunEvent event, const VirtualMachine& vm) {
    if (event.environment && platform_) event.environment.reset();
    if (event.environment) {
      platform_ = event.environment->platform;
      event.environment->host = std::filesystem::path(spec_.image).filename();
    }
    bool trusted = true;
    if (event.result) {
      std::erase(request_.ids, event.result->id);
      trusted = event.result->status != Status::kTimeout;
      if (!trusted) event.result->output += ConsoleTail(vm.Console());
    }
    Deliver(std::move(event), observer_);
    return trusted;
  }

  // The VM is lost. `running` is the case or probe that started last.
  Result<void> Blame(const std::string& running, const Error& loss, const std::string& console,
                     double seconds) {
    if (loss.error_number == EINTR) return Failure(loss);
    const bool hung = loss.error_number == ETIMEDOUT;
    const bool panicked = console.find("Kernel panic") != std::string::npos;
    const std::string what = panicked ? "the kernel panicked"
                             : hung   ? "the kernel hung"
                                      : "the VM stopped";
    const std::string message = what + '\n' + ConsoleTail(console);
    const Case* entry = plan_.catalog.Find(running);
    if (entry == nullptr && !running.empty()) {
      request_.options.fatal_probes.push_back({running, message});
      return {};
    }
    if (entry == nullptr) return Fail("{}: {}", spec_.image, message);
    // A kernel that dies just after a case's result takes the next case with it.
    if (std::erase(request_.ids, running) == 0 && !request_.ids.empty()) {
      return Blame(request_.ids.front(), loss, console, 0);
    }
    CaseResult result = {.id = running, .seconds = seconds};
    AddFailure(result, hung && !panicked ? Status::kTimeout : Status::kCrash,
               {entry->definition->location, message});
    plan_.catalog.known_defects().Apply(platform_.value_or(Platform()), result);
    observer_.OnResult(std::move(result));
    return {};
  }

  VmSpec spec_;
  bool may_fall_back_;
  const Plan& plan_;
  RunObserver& observer_;
  AgentRequest request_ = AgentRequest::For(plan_);  // Its ids are those still without a result.
  std::optional<Platform> platform_;
  double lost_seconds_ = 0;
};

}  // namespace

Result<VmTarget> VmTarget::Prepare(const std::string& image, std::optional<Accelerator> accelerator,
                                   std::vector<std::string> kernel_arguments) {
  const MappedFile file = PERFRIG_TRY(MappedFile::Open(image));
  const std::string architecture = PERFRIG_TRY(InContext(image, ImageArchitecture(file.bytes())));
  const bool kvm_may_work = architecture == Environment::OfThisMachine().platform.architecture &&
                            access("/dev/kvm", R_OK | W_OK) == 0;
  VmTarget target;
  target.spec_ = {image, architecture,
                  accelerator.value_or(kvm_may_work ? Accelerator::kKvm : Accelerator::kTcg),
                  std::move(kernel_arguments)};
  target.may_fall_back_ = !accelerator && kvm_may_work;
  return target;
}

Result<void> VmTarget::Run(const Plan& plan, RunObserver& observer) const {
  return VmRun(spec_, may_fall_back_, plan, observer).Run();
}

}  // namespace perfrig
