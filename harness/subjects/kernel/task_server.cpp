#include "harness/subjects/kernel/task_server.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "harness/subjects/kernel/signal_log.h"
#include "harness/subjects/kernel/task.h"

namespace perfrig {
namespace {

constexpr const char* kExecutedProgram = "perfrig-task";
constexpr size_t kStackSize = 128 << 10;

// What a new task is handed.
struct Birth {
  TaskChannel channel;
  bool thread = false;
};

// The case's own process, which every other is a child of.
pid_t case_process = 0;
// An exec ends the sharing of the descriptor table.
bool has_own_descriptors = false;
// Above 4 GiB, so that a truncated address shows.
uintptr_t next_mapping = 0x20'0000'0000;

// With a gap after it, so that the kernel cannot merge it with the next.
long MapApart(size_t size, int protection, int flags, int fd = -1, size_t offset = 0) {
  void* hint = reinterpret_cast<void*>(next_mapping);
  next_mapping += size + (size_t{1} << 20);
  return reinterpret_cast<long>(mmap(hint, size, protection, flags | (fd < 0 ? MAP_ANONYMOUS : 0),
                                     fd, static_cast<off_t>(offset)));
}

long TouchPages(uint64_t count) {
  const size_t size = count * getpagesize();
  const long start = MapApart(size, PROT_READ | PROT_WRITE, MAP_PRIVATE);
  if (start == -1) return -1;
  madvise(reinterpret_cast<void*>(start), size, MADV_NOHUGEPAGE);
  PerfrigStoreBytes(start, count, getpagesize());
  return start;
}

long Spin(uint64_t nanoseconds) {
  timespec start{};
  if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start) != 0) return -1;
  for (int64_t used = 0; used < static_cast<int64_t>(nanoseconds);) {
    for (uint64_t i = 0; i < 20'000;) i = PerfrigMarkedFunction(i);
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    used = (now.tv_sec - start.tv_sec) * 1'000'000'000 + now.tv_nsec - start.tv_nsec;
  }
  return 0;
}

long MoveTo(uint64_t cpu) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(cpu, &only);
  return sched_setaffinity(0, sizeof only, &only);
}

long ChangeUser() {
  if (syscall(SYS_setresuid, kNobody, kNobody, kNobody) != 0) return -1;
  // The kernel has just cleared both of these.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  return prctl(PR_SET_DUMPABLE, 1);
}

long Exec(TaskChannel channel) {
  std::array<char, 32> ends{};
  snprintf(ends.data(), ends.size(), "%d %d", channel.commands, channel.replies);
  return execl("/proc/self/exe", kExecutedProgram, ends.data(), nullptr);
}

// Answers once at the start, and then once for each command but the last.
int Serve(void* argument) {
  const Birth birth = *static_cast<Birth*>(argument);
  const TaskChannel& channel = birth.channel;
  if (!birth.thread) prctl(PR_SET_PDEATHSIG, SIGKILL);
  TaskReply reply;
  TaskCommand command;
  while (write(channel.replies, &reply, sizeof reply) == sizeof reply) {
    // After kKeepRunning the pipe does not block.
    while (read(channel.commands, &command, sizeof command) != sizeof command) {
      if (errno != EAGAIN && errno != EINTR) return 1;
    }
    if (command.action == TaskAction::kExit) break;
    if (command.action != TaskAction::kFork && command.action != TaskAction::kStartThread) {
      command.channel = channel;
    }
    reply = PerformHere(command);
  }
  return 0;
}

int ReopenFromCase(int fd, int mode) {
  std::array<char, 64> path{};
  snprintf(path.data(), path.size(), "/proc/%d/fd/%d", case_process, fd);
  return open(path.data(), mode);
}

long Clone(Birth birth) {
  if (has_own_descriptors) {
    birth.channel = {ReopenFromCase(birth.channel.commands, O_RDONLY),
                     ReopenFromCase(birth.channel.replies, O_WRONLY)};
  }
  const long stack = MapApart(kStackSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_STACK);
  if (stack == -1) return -1;
  Birth* top = reinterpret_cast<Birth*>(stack + kStackSize - 16);
  *top = birth;
  const int kind = birth.thread               ? CLONE_VM | CLONE_SIGHAND | CLONE_THREAD
                   : getpid() == case_process ? SIGCHLD
                                              : CLONE_PARENT;
  return clone(Serve, top, CLONE_FILES | kind, top);
}

// The result, or -1 with errno set.
long Act(const TaskCommand& command) {
  using enum TaskAction;
  const MappingRequest& mapping = command.mapping;
  switch (command.action) {
    case kStore:
      PerfrigStoreBytes(Raw(command.address), command.count, command.stride);
      return 0;
    case kLoad:
      PerfrigLoadBytes(Raw(command.address), command.count, command.stride);
      return 0;
    case kCall:
      for (uint64_t i = 0; i < command.count;) i = PerfrigMarkedFunction(i);
      return 0;
    case kSystemCall:
      for (uint64_t i = 0; i < command.count; ++i) syscall(SYS_getpgid, i);
      return 0;
    case kNap:
      for (uint64_t i = 0; i < command.count; ++i) usleep(200);
      return 0;
    case kTouchPages:
      return TouchPages(command.count);
    case kSpin:
      return Spin(command.count);
    case kExecute:
      return static_cast<long>(command.routine(command.count));
    case kMap:
      return MapApart(mapping.pages * getpagesize(), static_cast<int>(mapping.protection),
                      static_cast<int>(mapping.flags), command.file,
                      mapping.first_page * getpagesize());
    case kMoveTo:
      return MoveTo(command.count);
    case kKeepRunning:
      // The first EAGAIN would otherwise fault in errno's page.
      errno = 0;
      return fcntl(command.channel.commands, F_SETFL, O_NONBLOCK);
    case kChangeUser:
      return ChangeUser();
    case kRename:
      for (uint64_t i = 0; i < command.count; ++i) prctl(PR_SET_NAME, command.name.data());
      return 0;
    case kFork:
    case kStartThread:
      return Clone({command.channel, command.action == kStartThread});
    case kExec:
      return Exec(command.channel);
    default:
      errno = ENOSYS;
      return -1;
  }
}

// A task that has called exec carries on here, before the program's own start-up.
[[gnu::constructor(101)]] void ResumeAfterExec(int argc, char** argv) {
  Birth birth;
  if (argc != 2 || std::string_view(argv[0]) != kExecutedProgram ||
      sscanf(argv[1], "%d %d", &birth.channel.commands, &birth.channel.replies) != 2) {
    return;
  }
  if (!PrepareProcessForTasks()) _exit(1);
  case_process = getppid();
  has_own_descriptors = true;
  _exit(Serve(&birth));
}

}  // namespace

Result<void> PrepareProcessForTasks() {
  if (std::exchange(case_process, getpid()) != 0) return {};
  void* page = reinterpret_cast<void*>(kWatchedPage);
  if (mmap(page, getpagesize(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
           -1, 0) != page) {
    return Fail("the address {:#x} is taken", kWatchedPage);
  }
  LogSignals({SIGTRAP, SIGIO, OverflowSignal()});
  return {};
}

TaskReply PerformHere(const TaskCommand& command) {
  TaskReply reply;
  const long result = command.action == TaskAction::kTakeSignals
                          ? static_cast<long>(TakeLoggedSignals(reply.signals, command.count))
                          : Act(command);
  reply.error_number = result == -1 ? errno : 0;
  reply.value = result;
  return reply;
}

}  // namespace perfrig
