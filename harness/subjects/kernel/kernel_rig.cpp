#include "harness/subjects/kernel/kernel_rig.h"

#include <sys/utsname.h>

#include "fakes/kernel/fake_sysfs.h"
#include "harness/core/events/event_names.h"
#include "harness/core/events/event_parser.h"
#include "harness/subjects/kernel/host.h"
#include "harness/subjects/kernel/tracking_kernel.h"
#include "harness/suite/hardware/hardware_models.h"
#include "harness/suite/registry.h"

namespace perfrig {
namespace {

// A wrong model or fault stops the run before any case starts.
const bool kChecksSettings = Registry::Global().AddSource(
    [](const FixtureFiles& fixtures, const Settings& settings, Registry&) -> Result<void> {
      PERFRIG_TRY(LoadHardwareModels(fixtures));
      PERFRIG_TRY(FindHardwareModel(fixtures, settings.hardware));
      PERFRIG_TRY(Faults::Named(settings.faults));
      return {};
    });

}  // namespace

Target Target::In(const TestEvent& leader) const {
  return Target({arguments.tid, arguments.cpu, leader.fd(), arguments.flags});
}

Target Target::With(Flags<OpenFlag> flags) const {
  return Target({arguments.tid, arguments.cpu, arguments.group, arguments.flags | flags});
}

KernelRig::KernelRig(CaseContext& context)
    : context_(context), hardware_(context.settings().hardware) {}

KernelRig::~KernelRig() {
  if (limited_) std::ignore = host_->LimitCapabilities(~uint64_t{0});
  for (const auto& [name, value] : original_sysctls_) std::ignore = host_->WriteSysctl(name, value);
}

void KernelRig::UseHardware(std::string_view name) {
  if (host_ != nullptr) AbandonCase("UseHardware() has to come first");
  hardware_ = name;
}

Host& KernelRig::host() {
  if (host_ != nullptr) return *host_;
  if (context_.subject() == kKernel) {
    host_ = MakeLinuxHost(context_);
  } else {
    host_ = MakeMockHost(Require("load the hardware", FindHardwareModel(fixtures(), hardware_)),
                         context_.settings().faults);
  }
  kernel_ = std::make_unique<TrackingKernel>(host_->kernel(), context_);
  return *host_;
}

Kernel& KernelRig::kernel() {
  host();
  return *kernel_;
}

Version KernelRig::version() {
  utsname system{};
  uname(&system);
  const std::string_view release =
      context_.subject() == kMock ? kMockKernelRelease : system.release;
  return Version::Parse(release).value_or(Version());
}

std::string KernelRig::ReadSystemFile(const std::string& path) {
  Result<std::string> content = kernel().ReadFile(path);
  const std::string top = path.starts_with("/sys/") ? "/sys/bus" : "/proc/sys";
  if (!content && !kernel().ListFolder(top)) {
    context_.Skip(
        {"there is no " + top, "mount it, on a kernel with CONFIG_SYSFS and CONFIG_PROC_SYSCTL"});
    LeaveCase();
  }
  return Require("read a system file", std::move(content));
}

std::vector<Cpu> KernelRig::cpus() { return host().Cpus(); }

std::optional<uint64_t> KernelRig::Now(clockid_t clock) { return host().Now(clock); }

uint64_t KernelRig::ReadCounterRegister(uint32_t counter) {
  return host().ReadCounterRegister(counter);
}

Task& KernelRig::self() { return host().self(); }

Task& KernelRig::Spawn() {
  Task& task = self().Fork();
  // Faults in the code and the stack that this takes.
  task.TouchPages(1);
  return task;
}

Task& KernelRig::SpawnOn(Cpu cpu) {
  Task& task = Spawn();
  task.MoveTo(cpu);
  return task;
}

Attr KernelRig::Parse(std::string_view event, Cpu cpu) {
  return Require("parse an event", ParseEvent(event, kernel(), cpu)).attr;
}

Result<TestEvent> KernelRig::OpenIfAble(const Attr& attr, const Target& target) {
  return TestEvent(PERFRIG_TRY(OpenedEvent::Open(kernel(), attr, target.arguments)), context_);
}

TestEvent KernelRig::Open(const Attr& attr, const Target& target) {
  return Require("open " + EventName(attr), OpenIfAble(attr, target));
}

TestEvent KernelRig::Open(std::string_view event, const Target& target) {
  return Open(Parse(event, target.arguments.cpu), target);
}

TestEvent KernelRig::OpenRing(const Attr& attr, const Target& target, size_t data_pages) {
  TestEvent event = Open(attr, target);
  event.Map(data_pages);
  return event;
}

Errno KernelRig::TryOpen(const Attr& attr, const Target& target) {
  return Errno::Of(OpenIfAble(attr, target));
}

int KernelRig::Sysctl(const std::string& name) {
  return std::stoi(ReadSystemFile("/proc/sys/kernel/" + name));
}

void KernelRig::SetSysctl(const std::string& name, int value) {
  original_sysctls_.try_emplace(name, Sysctl(name));
  Require("set a sysctl", host().WriteSysctl(name, value));
}

void KernelRig::LimitCapabilities(std::initializer_list<int> kept) {
  uint64_t mask = 0;
  for (const int capability : kept) mask |= uint64_t{1} << capability;
  Require("limit the capabilities", host().LimitCapabilities(mask));
  limited_ = true;
}

}  // namespace perfrig
