#include "fakes/programs/host_tasks.h"

#include <absl/strings/str_split.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>

#include "harness/core/base/files.h"
#include "harness/core/symbols/elf_file.h"

namespace perfrig {
namespace {

struct TaskStatus {
  std::string comm;
  Pid pid{};
  Pid parent{};
  std::string state;
};

// A model may have tasks of its own, which its files describe.
std::optional<TaskStatus> StatusOf(Tid tid, const HardwareModel& hardware) {
  const std::string path = fmt::format("/proc/{}/status", tid);
  const auto own = hardware.files.find(path);
  const Result<std::string> text = own != hardware.files.end() ? own->second : ReadFile(path);
  if (!text) return std::nullopt;
  const auto value = [&](std::string_view label) {
    const size_t found = text->find(label);
    if (found == std::string::npos) return std::string();
    const size_t start = found + label.size();
    return text->substr(start, text->find('\n', start) - start);
  };
  const auto pid = [&](std::string_view label) {
    return Pid{static_cast<int>(std::strtol(value(label).c_str(), nullptr, 10))};
  };
  return TaskStatus{value("Name:\t"), pid("\nTgid:"), pid("\nPPid:"), value("\nState:\t")};
}

// A line of /proc/PID/maps.
std::optional<TaskMapping> ParseMapping(const std::string& line) {
  TaskMapping mapping;
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;
  std::array<char, 5> mode{};
  int path_start = 0;
  // NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers.
  if (sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n", &start,
             &end, mode.data(), &offset, &mapping.device_major, &mapping.device_minor,
             &mapping.inode, &path_start) != 7) {
    return std::nullopt;
  }
  mapping.start = Address{start};
  mapping.size = end - start;
  mapping.offset = FileOffset{offset};
  mapping.protection = (mode[0] == 'r' ? PROT_READ : 0) | (mode[1] == 'w' ? PROT_WRITE : 0) |
                       (mode[2] == 'x' ? PROT_EXEC : 0);
  mapping.flags = mode[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
  if (line.size() > static_cast<size_t>(path_start)) mapping.path = line.substr(path_start);
  return mapping;
}

}  // namespace

HostTasks::HostTasks(MockMachine& machine, bool privileged)
    : machine_(machine), privileged_(privileged) {
  constexpr std::string_view kProc = "/proc/";
  for (const auto& [path, text] : machine.hardware().files) {
    const Tid tid{static_cast<int>(
        std::strtol(path.c_str() + std::min(path.size(), kProc.size()), nullptr, 10))};
    if (path == fmt::format("{}{}/status", kProc, tid)) Adopt(tid);
  }
}

MockTask* HostTasks::Adopt(Tid tid) {
  if (MockTask* known = machine_.Find(tid)) return known;
  const std::optional<TaskStatus> status = StatusOf(tid, machine_.hardware());
  if (!status || status->pid == Pid{getpid()}) return nullptr;
  const bool is_thread = tid != MainThreadOf(status->pid);
  MockTask* parent = tid == MainThreadOf(first_)
                         ? nullptr
                         : Adopt(MainThreadOf(is_thread ? status->pid : status->parent));
  if (is_thread && parent == nullptr) return nullptr;
  MockTask& task = parent != nullptr ? machine_.Fork(*parent, status->pid, tid)
                                     : machine_.Spawn(status->pid, status->comm);
  if (parent != nullptr) machine_.Sleep(*parent);
  task.privileged = privileged_;
  Process& process = processes_[status->pid];
  if (!is_thread)
    process.pidfd = FileDescriptor(static_cast<int>(syscall(SYS_pidfd_open, Raw(tid), 0)));
  process.threads.insert(process.threads.begin(), &task);
  return &task;
}

void HostTasks::Exec(MockTask& task) {
  machine_.Exec(task, StatusOf(task.tid, machine_.hardware()).value_or(TaskStatus()).comm);
  if (machine_.events().Watching(task).empty()) return;  // Nobody would hear of its maps.
  const std::string maps = ReadFile(fmt::format("/proc/{}/maps", task.pid)).value_or("");
  const std::vector<std::string> lines = absl::StrSplit(maps, '\n');
  for (const std::string& line : lines) {
    std::optional<TaskMapping> mapping = ParseMapping(line);
    if (!mapping || mapping->path.starts_with("/memfd:perfrig") || mapping->path == "[vsyscall]")
      continue;
    if ((mapping->protection & PROT_EXEC) != 0 && mapping->inode != 0) {
      const std::shared_ptr<ElfFile> file = ElfFile::Open(mapping->path);
      const BuildId id = file ? file->ReadBuildId() : BuildId();
      const Bytes bytes = AsBytes(id.bytes());
      if (bytes.size() <= Mmap2Record::kLongestBuildId)
        mapping->build_id = {bytes.begin(), bytes.end()};
    }
    machine_.Map(task, *mapping);
  }
}

void HostTasks::Exit(Pid pid) {
  const auto process = processes_.find(pid);
  if (process == processes_.end()) return;
  for (MockTask* thread : std::exchange(process->second.threads, {})) machine_.Exit(*thread);
}

bool HostTasks::AnyOnTheWayOut() const {
  return std::any_of(processes_.begin(), processes_.end(),
                     [](const auto& process) { return process.second.threads.empty(); });
}

bool HostTasks::FirstIsBusy() const {
  const std::string state =
      StatusOf(MainThreadOf(first_), machine_.hardware()).value_or(TaskStatus()).state;
  return state.starts_with('R') || state.starts_with('D');
}

std::vector<int> HostTasks::descriptors() const {
  std::vector<int> descriptors;
  descriptors.reserve(processes_.size());
  for (const auto& [pid, process] : processes_) descriptors.push_back(process.pidfd.get());
  return descriptors;
}

std::vector<Pid> HostTasks::TakeEnded() {
  std::vector<Pid> ended;
  for (const auto& [pid, process] : processes_) {
    pollfd entry{process.pidfd.get(), POLLIN};
    if (poll(&entry, 1, 0) > 0) ended.push_back(pid);
  }
  for (const Pid pid : ended) {
    Exit(pid);
    processes_.erase(pid);
  }
  return ended;
}

}  // namespace perfrig
