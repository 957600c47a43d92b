// Plays a case's tasks on the mock kernel.
#include <gtest/gtest.h>
#include <linux/capability.h>

#include <deque>

#include "fakes/kernel/mock_kernel.h"
#include "harness/core/record/ring_buffer.h"
#include "harness/subjects/kernel/host.h"
#include "harness/subjects/kernel/require.h"

namespace perfrig {
namespace {

constexpr uint64_t kNapNanoseconds = 50'000;
constexpr uint64_t kSystemCallNanoseconds = 300;

class MockHost;

class PlayedTask final : public Task {
 public:
  PlayedTask(MockHost& host, MockMachine& machine, MockTask& task)
      : Task(task.pid, task.tid), host_(host), machine_(machine), task_(task) {}

 private:
  TaskReply Perform(const TaskCommand& command) override;
  Task& Start(TaskAction action) override;
  TaskMapping Map(const MappingRequest& request, bool file) override;
  void Model(const Work& work) override { model_ = work; }

  // Runs `step` on the task's CPU, while the case waits for it.
  void TakeTurn(const std::function<void()>& step);
  uint64_t Act(const TaskCommand& command);
  void Access(AccessKind kind, const TaskCommand& command);
  Address TouchPages(uint64_t count);

  MockHost& host_;
  MockMachine& machine_;
  MockTask& task_;
  Work model_;
  bool keeps_running_ = false;
};

class MockHost final : public Host {
 public:
  MockHost(HardwareModel hardware, const Faults& faults) : kernel_(std::move(hardware), faults) {
    kernel_.machine().sysctls().user_reads = true;
    Adopt(kernel_.caller());
  }
  ~MockHost() override {
    for (const std::string& what : kernel_.unmodelled()) {
      ADD_FAILURE() << "the mock kernel does not model " << what;
    }
  }

  MockKernel& kernel() override { return kernel_; }
  Task& self() override { return tasks_.front(); }

  std::vector<Cpu> Cpus() override {
    std::vector<Cpu> cpus;
    for (int cpu = 0; cpu < kernel_.machine().hardware().cpus; ++cpu) cpus.push_back(Cpu{cpu});
    return cpus;
  }

  std::optional<uint64_t> Now(clockid_t clock) override {
    return ClockTime(clock, kernel_.machine().now());
  }

  uint64_t ReadCounterRegister(uint32_t counter) override {
    MockMachine& machine = kernel_.machine();
    if (machine.faults().Has("counter-register-stale")) return 0;
    for (const MockEvent* event : machine.events().OfTask(kernel_.caller())) {
      if (Raw(event->id) == counter && event->ring != nullptr) return event->CounterRegister();
    }
    AbandonCase(fmt::format("no event of this thread is on counter {}", counter));
  }

  Result<void> WriteSysctl(const std::string& name, int value) override {
    PerfSysctls& sysctls = kernel_.machine().sysctls();
    const std::map<std::string, int*> known = {
        {"perf_event_paranoid", &sysctls.paranoid},
        {"perf_event_max_sample_rate", &sysctls.max_sample_rate},
        {"perf_event_max_stack", &sysctls.max_stack}};
    if (!known.contains(name)) return Fail("the mock kernel does not model {}", name);
    *known.at(name) = value;
    return {};
  }

  Result<void> LimitCapabilities(uint64_t mask) override {
    kernel_.caller().privileged = (mask >> CAP_PERFMON & 1) != 0;
    return {};
  }

  Task& Adopt(MockTask& task) { return tasks_.emplace_back(*this, kernel_.machine(), task); }
  Tid NewTid() { return Tid{Raw(self().tid()) + static_cast<int>(tasks_.size())}; }
  Address NewMemory(uint64_t pages) {
    return std::exchange(free_memory_, free_memory_ + (pages + 1) * PageSize());
  }

 private:
  MockKernel kernel_;
  std::deque<PlayedTask> tasks_;
  Address free_memory_{0x20'0000'0000};
};

void PlayedTask::TakeTurn(const std::function<void()>& step) {
  MockTask& observer = host_.kernel().caller();
  const bool other = &task_ != &observer;
  if (other) machine_.Sleep(observer);
  machine_.Wake(task_);
  machine_.Wait(kSystemCallNanoseconds);
  step();
  if (other && !keeps_running_) machine_.Sleep(task_);
  machine_.Wake(observer);
}

void PlayedTask::Access(AccessKind kind, const TaskCommand& command) {
  for (uint64_t i = 0; i < command.count; ++i) {
    const bool call = kind == AccessKind::kExecute;
    const Address address = call ? MarkedFunctionAddress() : command.address + i * command.stride;
    task_.position = call ? CodePosition{.user_frames = {address}} : WatchedStore(address);
    machine_.Access(task_, {kind, address});
  }
}

Address PlayedTask::TouchPages(uint64_t count) {
  const Address start = host_.NewMemory(count);
  for (uint64_t i = 0; i < count; ++i) {
    task_.position = FaultingStore(start + i * PageSize());
    machine_.PageFault(task_, start + i * PageSize());
  }
  return start;
}

uint64_t PlayedTask::Act(const TaskCommand& command) {
  using enum TaskAction;
  switch (command.action) {
    case kStore:
      Access(AccessKind::kWrite, command);
      break;
    case kLoad:
      Access(AccessKind::kRead, command);
      break;
    case kCall:
      Access(AccessKind::kExecute, command);
      break;
    case kTouchPages:
      return Raw(TouchPages(command.count));
    case kSystemCall:
      machine_.Wait(command.count * kSystemCallNanoseconds);
      break;
    case kSpin:
      machine_.Execute(task_,
                       Work::Typical(command.count, {.user_frames = {MarkedFunctionAddress()}}));
      break;
    case kNap:
      for (uint64_t i = 0; i < command.count; ++i) {
        machine_.Sleep(task_);
        machine_.Wait(kNapNanoseconds);
        machine_.Wake(task_);
      }
      break;
    case kExecute:
      machine_.Execute(task_, model_);
      break;
    case kMoveTo:
      machine_.Migrate(task_, static_cast<Cpu>(command.count));
      break;
    case kKeepRunning:
      keeps_running_ = true;
      break;
    case kChangeUser:
      ++task_.user;
      break;
    case kRename:
      for (uint64_t i = 0; i < command.count; ++i) machine_.Rename(task_, command.name.data());
      break;
    case kExec:
      machine_.Exec(task_, kExecutedName);
      break;
    case kExit:
      machine_.Exit(task_);
      break;
    default:
      AbandonCase("the mock kernel's tasks cannot do that");
  }
  return 0;
}

TaskReply PlayedTask::Perform(const TaskCommand& command) {
  TaskReply reply;
  if (command.action == TaskAction::kCpuTime) {
    reply.value = task_.cpu_time;
  } else if (command.action == TaskAction::kSwitches) {
    reply.value = task_.switches;
  } else if (command.action == TaskAction::kTakeSignals) {
    const std::vector<DeliveredSignal> signals = std::exchange(task_.signals, {});
    reply.value = std::min(signals.size(), reply.signals.size());
    std::copy_n(signals.begin(), reply.value, reply.signals.begin());
  } else {
    TakeTurn([&] { reply.value = Act(command); });
  }
  return reply;
}

Task& PlayedTask::Start(TaskAction action) {
  const Tid tid = host_.NewTid();
  MockTask* child = nullptr;
  TakeTurn([&] {
    child = &machine_.Fork(task_, action == TaskAction::kFork ? Pid{Raw(tid)} : pid(), tid);
    child->parent = host_.self().pid();
  });
  return host_.Adopt(*child);
}

TaskMapping PlayedTask::Map(const MappingRequest& request, bool file) {
  TaskMapping mapping{.start = host_.NewMemory(request.pages),
                      .size = request.pages * PageSize(),
                      .protection = request.protection,
                      .flags = request.flags};
  // Linux numbers anonymous pages by their address.
  mapping.offset = FileOffset{file ? request.first_page * PageSize() : Raw(mapping.start)};
  if (file) {
    mapping.path = "/usr/lib/mapped";
    mapping.device_major = 259;
    mapping.device_minor = 2;
    mapping.inode = 4711;
    mapping.build_id.assign(AsBytes(kMappedBuildId).begin(), AsBytes(kMappedBuildId).end());
  }
  TakeTurn([&] { machine_.Map(task_, mapping); });
  return mapping;
}

}  // namespace

std::unique_ptr<Host> MakeMockHost(HardwareModel hardware, const std::vector<std::string>& faults) {
  return std::make_unique<MockHost>(std::move(hardware),
                                    Require("seed the faults", Faults::Named(faults)));
}

}  // namespace perfrig
