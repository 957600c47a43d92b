// How a case reaches a perf_event kernel: the running one, or the mock.
//
//   Task& task = rig.Spawn();
//   TestEvent faults = rig.Open("page-faults:u", task);
//   task.TouchPages(10);
//   EXPECT_EQ(faults.Count(), 10);
//
// A call that fails ends the case with that failure, except for those that return an Errno.
#pragma once

#include <map>
#include <memory>

#include "harness/core/base/version.h"
#include "harness/subjects/kernel/test_event.h"

namespace perfrig {

class Host;

// Where an event is opened. A task alone will do.
struct Target {
  Target(const Task& task, Cpu cpu = Cpu::kNone) : arguments{task.tid(), cpu} {}
  explicit Target(const OpenArguments& given) : arguments(given) {}
  static Target EveryTaskOn(Cpu cpu) { return Target({Tid::kNone, cpu}); }

  // The same target, in the group of `leader`.
  Target In(const TestEvent& leader) const;
  Target With(Flags<OpenFlag> flags) const;

  OpenArguments arguments;
};

class KernelRig {
 public:
  explicit KernelRig(CaseContext& context);
  // Ends the tasks, and undoes SetSysctl() and LimitCapabilities().
  ~KernelRig();

  // Puts the mock kernel on this model instead of the run's. Call it before anything else. On a
  // real kernel it changes nothing.
  void UseHardware(std::string_view name);

  CaseContext& context() { return context_; }
  Kernel& kernel();
  Version version();
  // Those that the case may use.
  std::vector<Cpu> cpus();
  // Nothing if the kernel lacks that clock.
  std::optional<uint64_t> Now(clockid_t clock);
  // rdpmc or mrs. `counter` is one less than the index in the user page of an event on self().
  uint64_t ReadCounterRegister(uint32_t counter);
  // The run's, the user's own included.
  const FixtureFiles& fixtures() const { return *context_.settings().fixtures; }

  // The thread that runs the case.
  Task& self();
  // A new process, or one that runs on `cpu` alone.
  Task& Spawn();
  Task& SpawnOn(Cpu cpu);

  // An event string as perf takes it. On a hybrid machine, `cpu` chooses the core type.
  Attr Parse(std::string_view event, Cpu cpu = Cpu::kNone);

  TestEvent Open(const Attr& attr, const Target& target);
  TestEvent Open(std::string_view event, const Target& target);
  // With a ring mapped.
  TestEvent OpenRing(const Attr& attr, const Target& target, size_t data_pages = 8);
  // For probes, which have to explain a refusal.
  Result<TestEvent> OpenIfAble(const Attr& attr, const Target& target);
  // Closes the event again if it opens. The default target is the calling thread.
  Errno TryOpen(const Attr& attr, const Target& target = Target(OpenArguments()));

  // From sysfs or /proc/sys. Skips the case on a kernel that has no such file system.
  std::string ReadSystemFile(const std::string& path);
  // `name` is a file in /proc/sys/kernel. Setting one needs "kernel.disposable".
  int Sysctl(const std::string& name);
  void SetSysctl(const std::string& name, int value);
  // Leaves the calling thread only these of its CAP_ capabilities. Needs "credentials".
  void LimitCapabilities(std::initializer_list<int> kept = {});

 private:
  Host& host();

  CaseContext& context_;
  std::string hardware_;
  std::unique_ptr<Host> host_;
  std::unique_ptr<Kernel> kernel_;
  std::map<std::string, int> original_sysctls_;
  bool limited_ = false;
};

}  // namespace perfrig
