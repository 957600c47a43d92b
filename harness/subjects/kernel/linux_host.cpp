// Drives a case's tasks on Linux, from the outside. task_server.cpp is the inside.
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <deque>

#include "harness/core/base/files.h"
#include "harness/core/kernel/linux_kernel.h"
#include "harness/subjects/kernel/host.h"
#include "harness/subjects/kernel/mapped_elf.h"
#include "harness/subjects/kernel/require.h"
#include "harness/subjects/kernel/task_server.h"

namespace perfrig {
namespace {

constexpr int kLivenessCheckMilliseconds = 100;
constexpr useconds_t kRetryMicroseconds = 20;

std::optional<uint64_t> ReadClock(clockid_t clock) {
  timespec now{};
  if (clock_gettime(clock, &now) != 0) return std::nullopt;
  return now.tv_sec * uint64_t{1'000'000'000} + now.tv_nsec;
}

struct TaskPipes {
  static Result<TaskPipes> Create() {
    TaskPipes pipes{PERFRIG_TRY(Pipe::Create()), PERFRIG_TRY(Pipe::Create())};
    // The task's ends have to outlive its exec.
    fcntl(pipes.channel().commands, F_SETFD, 0);
    fcntl(pipes.channel().replies, F_SETFD, 0);
    return pipes;
  }

  TaskChannel channel() const { return {commands.read_end.get(), replies.write_end.get()}; }

  Pipe commands;
  Pipe replies;
};

class LinuxHost;

class LinuxTask final : public Task {
 public:
  // Without pipes, it is the calling thread.
  LinuxTask(LinuxHost& host, Pid pid, Tid tid, TaskPipes pipes = {})
      : Task(pid, tid), host_(host), pipes_(std::move(pipes)) {}
  ~LinuxTask() override {
    if (is_self() || is_thread() || reaped_) return;
    kill(Raw(pid()), SIGKILL);
    Reap();
  }

  TaskReply AwaitReply();

 private:
  TaskReply Perform(const TaskCommand& command) override;
  Task& Start(TaskAction action) override;
  TaskMapping Map(const MappingRequest& request, bool file) override;

  bool is_self() const { return !pipes_.commands.write_end.valid(); }
  bool is_thread() const { return tid() != MainThreadOf(pid()); }
  Result<std::string> ReadProc(std::string_view file) const {
    return ReadFile(fmt::format("/proc/{}/task/{}/{}", pid(), tid(), file));
  }
  bool Alive() const;
  bool OnCpu() const;
  void Reap();
  uint64_t CountSwitches() const;
  uint64_t ReadCpuClock() const;

  LinuxHost& host_;
  TaskPipes pipes_;
  bool keeps_running_ = false;
  bool reaped_ = false;
};

class LinuxHost final : public Host {
 public:
  explicit LinuxHost(CaseContext& context) : context_(context) {
    Require("prepare for tasks", PrepareProcessForTasks());
    tasks_.emplace_back(*this, Pid{getpid()}, Tid{gettid()});
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &allowed)) cpus_.push_back(Cpu{cpu});
    }
  }

  Kernel& kernel() override { return kernel_; }
  Task& self() override { return tasks_.front(); }
  std::vector<Cpu> Cpus() override { return cpus_; }
  std::optional<uint64_t> Now(clockid_t clock) override { return ReadClock(clock); }

  uint64_t ReadCounterRegister(uint32_t counter) override { return PerfrigReadCounter(counter); }

  Result<void> WriteSysctl(const std::string& name, int value) override {
    if (!context_.settings().disposable_kernel) return Fail("this kernel is not disposable");
    return WriteFile("/proc/sys/kernel/" + name, std::to_string(value));
  }

  Result<void> LimitCapabilities(uint64_t mask) override {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3};
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
    if (syscall(SYS_capget, &header, sets.data()) != 0) return FailErrno("capget");
    sets[0].effective = sets[0].permitted & static_cast<uint32_t>(mask);
    sets[1].effective = sets[1].permitted & static_cast<uint32_t>(mask >> 32);
    if (syscall(SYS_capset, &header, sets.data()) != 0) return FailErrno("capset");
    return {};
  }

  LinuxTask& Adopt(Pid pid, Tid tid, TaskPipes pipes) {
    return tasks_.emplace_back(*this, pid, tid, std::move(pipes));
  }

  int MappedElf() {
    if (!elf_.valid()) elf_ = Require("create a file to map", CreateMappedElf(context_));
    return elf_.get();
  }

 private:
  CaseContext& context_;
  LinuxKernel kernel_;
  std::vector<Cpu> cpus_;
  FileDescriptor elf_;
  std::deque<LinuxTask> tasks_;
};

bool LinuxTask::Alive() const {
  if (is_thread()) return tgkill(Raw(pid()), Raw(tid()), 0) == 0;
  siginfo_t ended{};
  return waitid(P_PID, Raw(pid()), &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0;
}

// A task is marked as sleeping a little before it leaves its CPU. Only reading the system call
// that it is in waits for that, but a ptrace policy may forbid it.
bool LinuxTask::OnCpu() const {
  if (const Result<std::string> call = ReadProc("syscall")) return call->starts_with("running");
  const Result<std::string> status = ReadProc("status");
  return status && status->find("State:\tR") != std::string::npos;
}

void LinuxTask::Reap() {
  if (is_thread()) {
    while (Alive()) usleep(kRetryMicroseconds);
  } else {
    TEMP_FAILURE_RETRY(waitpid(Raw(pid()), nullptr, 0));
  }
  reaped_ = true;
}

TaskReply LinuxTask::AwaitReply() {
  pollfd replies{pipes_.replies.read_end.get(), POLLIN};
  while (poll(&replies, 1, kLivenessCheckMilliseconds) != 1) {
    if (!Alive()) AbandonCase("a task of the case has died");
  }
  TaskReply reply;
  Require("hear from a task", ReadSome(replies.fd, std::as_writable_bytes(std::span(&reply, 1))));
  while (!keeps_running_ && OnCpu()) usleep(kRetryMicroseconds);
  return reply;
}

uint64_t LinuxTask::CountSwitches() const {
  const std::string status = Require("read a task's status", ReadProc("status"));
  constexpr std::string_view kKey = "voluntary_ctxt_switches:";  // Once with "non" in front.
  uint64_t sum = 0;
  for (size_t at = status.find(kKey); at != std::string::npos; at = status.find(kKey, at + 1)) {
    sum += std::stoull(status.substr(at + kKey.size()));
  }
  return sum;
}

uint64_t LinuxTask::ReadCpuClock() const {
  clockid_t clock = CLOCK_THREAD_CPUTIME_ID;
  const bool found = is_self() || clock_getcpuclockid(Raw(pid()), &clock) == 0;
  const std::optional<uint64_t> time = found ? ReadClock(clock) : std::nullopt;
  if (!time) AbandonCase("cannot read a task's CPU clock");
  return *time;
}

TaskReply LinuxTask::Perform(const TaskCommand& command) {
  if (command.action == TaskAction::kSwitches) return {.value = CountSwitches()};
  if (command.action == TaskAction::kCpuTime) return {.value = ReadCpuClock()};
  if (!is_self()) {
    keeps_running_ |= command.action == TaskAction::kKeepRunning;
    Require("command a task",
            WriteAll(pipes_.commands.write_end.get(), std::as_bytes(std::span(&command, 1))));
    if (command.action == TaskAction::kExit) {
      Reap();
      return {};
    }
  }
  const TaskReply reply = is_self() ? PerformHere(command) : AwaitReply();
  if (reply.error_number != 0) {
    AbandonCase(fmt::format("a task could not do its work (action {}): {}", Raw(command.action),
                            Errno{reply.error_number}.ToString()));
  }
  return reply;
}

Task& LinuxTask::Start(TaskAction action) {
  TaskPipes pipes = Require("make a task's pipes", TaskPipes::Create());
  const auto id = static_cast<int>(Perform({.action = action, .channel = pipes.channel()}).value);
  LinuxTask& child =
      host_.Adopt(action == TaskAction::kFork ? Pid{id} : pid(), Tid{id}, std::move(pipes));
  child.AwaitReply();
  return child;
}

TaskMapping LinuxTask::Map(const MappingRequest& request, bool file) {
  const TaskReply reply = Perform(
      {.action = TaskAction::kMap, .mapping = request, .file = file ? host_.MappedElf() : -1});
  const size_t page = getpagesize();
  // Linux numbers anonymous pages by their address.
  TaskMapping mapping{.start = Address{reply.value},
                      .size = request.pages * page,
                      .offset = FileOffset{file ? request.first_page * page : reply.value},
                      .protection = request.protection,
                      .flags = request.flags};
  if (file) Require("find a mapping", IdentifyMappedFile(tid(), mapping));
  return mapping;
}

}  // namespace

std::unique_ptr<Host> MakeLinuxHost(CaseContext& context) {
  return std::make_unique<LinuxHost>(context);
}

}  // namespace perfrig
