// Descriptors and mappings. mock_kernel_control.cpp has the calls that change an event.
#include "fakes/kernel/mock_kernel.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "fakes/kernel/attr_checks.h"
#include "fakes/kernel/event_creation.h"
#include "fakes/kernel/refusal.h"

namespace perfrig {
namespace {

constexpr uint64_t kCallNanoseconds = 1000;
// Far from the process's real descriptors, so that a mix-up shows.
constexpr int kFirstDescriptor = 10'000;
constexpr size_t kLargestRing = size_t{1} << 30;
constexpr Flags<OpenFlag> kKnownOpenFlags =
    OpenFlag::kNoGroup | OpenFlag::kOutput | OpenFlag::kCgroup | OpenFlag::kCloseOnExec;

Result<void> CheckMapping(const MockEvent& event, const MapArguments& arguments, size_t size) {
  const size_t data_pages = size / getpagesize() - 1;
  if (event.cpu == Cpu::kNone && event.attr.inherit) {
    return Refuse(EINVAL, "an inherited event needs a ring for each CPU");
  }
  if (!arguments.shared) return Refuse(EINVAL, "a ring is mapped shared");
  if (arguments.offset != 0) return Refuse(EINVAL, "no PMU has an AUX area");
  if (size == 0 || (data_pages != 0 && !std::has_single_bit(data_pages))) {
    return Refuse(EINVAL, "a ring is one page and a power of two");
  }
  if (event.ring != nullptr && event.ring->size() != size) {
    return Refuse(EINVAL, "the ring has another size");
  }
  if (size > kLargestRing) return Refuse(ENOMEM, "the ring is too large");
  return {};
}

short Readiness(MockEvent& event, const Faults& faults) {
  const bool ended = event.state == EventState::kExited && event.children.empty();
  if (event.ring == nullptr || (ended && !faults.Has("no-poll-hangup"))) return POLLHUP;
  return std::exchange(event.ring->readable, false) ? POLLIN | POLLRDNORM : 0;
}

}  // namespace

MockKernel::MockKernel(HardwareModel hardware, const Faults& faults, Pid caller)
    : machine_(std::move(hardware), faults), caller_(&machine_.Spawn(caller, "perfrig")) {
  machine_.Wake(*caller_);
  const HostPolicy& host = machine_.hardware().host;
  for (int cpu = 0; host.watchdog && cpu < machine_.hardware().cpus; ++cpu) {
    // The kernel's own event, with no descriptor. Without a PMU there is none.
    auto watchdog = CreateEvent({.attr = {.pinned = 1}, .cpu = Cpu{cpu}}, *caller_, machine_);
    if (watchdog) machine_.events().Add(std::move(*watchdog));
  }
  machine_.Reschedule();
  machine_.sysctls().paranoid = host.paranoid;
  caller_->privileged = host.privileged;
}

MockKernel::~MockKernel() {
  for (const auto& [start, mapping] : mappings_) munmap(start, mapping.size);
}

Result<MockEvent*> MockKernel::Lookup(EventFd fd) {
  const auto found = files_.find(fd);
  if (found == files_.end()) return Refuse(EBADF, "not an event");
  return found->second.event;
}

Result<MockEvent*> MockKernel::Enter(EventFd fd) {
  machine_.Wait(kCallNanoseconds);
  return Lookup(fd);
}

Failure MockKernel::Unmodelled(std::string what) {
  unmodelled_.push_back(std::move(what));
  return Refuse(ENOSYS, "the mock kernel does not model " + unmodelled_.back());
}

const FileTree& MockKernel::SystemFiles() const {
  if (system_files_.empty()) system_files_ = FakeSystemFiles(machine_);
  UpdateSysctlFiles(machine_, system_files_);
  return system_files_;
}

Result<std::string> MockKernel::ReadFile(const std::string& path) const {
  const FileTree& tree = SystemFiles();
  const auto file = tree.find(path);
  if (file == tree.end()) return Refuse(ENOENT, path);
  return file->second;
}

Result<std::vector<std::string>> MockKernel::ListFolder(const std::string& path) const {
  const FileTree& tree = SystemFiles();
  const std::string prefix = path.ends_with('/') ? path : path + '/';
  std::set<std::string> names;
  for (auto file = tree.lower_bound(prefix); file != tree.end() && file->first.starts_with(prefix);
       ++file) {
    const std::string rest = file->first.substr(prefix.size());
    names.insert(rest.substr(0, rest.find('/')));
  }
  if (names.empty()) return Refuse(ENOENT, path);
  return std::vector(names.begin(), names.end());
}

Result<EventFd> MockKernel::Open(Attr* attr, const OpenArguments& arguments) {
  machine_.Wait(kCallNanoseconds);
  if (const int refusal = machine_.hardware().host.seccomp_errno)
    return Refuse(refusal, "a seccomp filter forbids it");
  if (!kKnownOpenFlags.HasAll(arguments.flags)) return Refuse(EINVAL, "unknown flags");
  EventRequest request{.attr = PERFRIG_TRY(AcceptAttr(attr, machine_)), .cpu = arguments.cpu};
  if (arguments.flags.Has(OpenFlag::kCgroup)) {
    if (arguments.tid != Tid::kNone && arguments.cpu != Cpu::kNone) return Unmodelled("cgroups");
    return Refuse(EINVAL, "a cgroup event needs a cgroup and a CPU");
  }
  MockEvent* group =
      arguments.group == EventFd::kNone ? nullptr : PERFRIG_TRY(Lookup(arguments.group));
  if (!arguments.flags.Has(OpenFlag::kNoGroup)) request.leader = group;
  if (arguments.tid != Tid::kNone) {
    request.task = arguments.tid == kCallingThread ? caller_ : machine_.Find(arguments.tid);
    if (request.task == nullptr) return Refuse(ESRCH, "no such task");
  }
  MockEvent event = PERFRIG_TRY(CreateEvent(request, *caller_, machine_));
  if (group != nullptr && arguments.flags.Has(OpenFlag::kOutput)) {
    PERFRIG_TRY(RedirectOutput(event, group, machine_.faults()));
  }

  event.signal.fd = kFirstDescriptor;
  while (files_.contains(EventFd{event.signal.fd})) ++event.signal.fd;
  const EventFd fd{event.signal.fd};
  files_[fd] = {&machine_.events().Add(std::move(event)),
                arguments.flags.Has(OpenFlag::kCloseOnExec)};
  machine_.Reschedule();
  return fd;
}

void MockKernel::Release(MockEvent& event) {
  const bool open = std::any_of(files_.begin(), files_.end(),
                                [&](const auto& file) { return file.second.event == &event; });
  if (open || event.mappings != 0) return;
  machine_.events().Remove(event);
  machine_.Reschedule();
}

Result<void> MockKernel::Close(EventFd fd) {
  MockEvent& event = *PERFRIG_TRY(Enter(fd));
  files_.erase(fd);
  Release(event);
  return {};
}

Result<size_t> MockKernel::Read(EventFd fd, std::span<std::byte> into) {
  MockEvent& event = *PERFRIG_TRY(Enter(fd));
  if (event.state == EventState::kError) return 0;
  ByteWriter out;
  EncodeCounterReading(event.attr.read_format, event.ReadFamily(machine_.faults()), out);
  if (into.size() < out.size()) return Refuse(ENOSPC, "the buffer is too small");
  std::copy_n(out.bytes().begin(), out.size(), into.begin());
  return out.size();
}

Result<std::span<std::byte>> MockKernel::Map(EventFd fd, const MapArguments& arguments) {
  MockEvent& event = *PERFRIG_TRY(Enter(fd));
  const size_t size = AlignUp(arguments.size, getpagesize());
  PERFRIG_TRY(CheckMapping(event, arguments, size));
  if (size / 1024 > machine_.hardware().host.lockable_kb.value_or(UINT64_MAX)) {
    return Refuse(EPERM, "no more memory may be locked");
  }
  if (event.ring == nullptr) {
    const uint64_t watermark = event.attr.watermark ? event.attr.wakeup_events : 0;
    event.ring =
        PERFRIG_TRY(MockRing::Create({size, !arguments.writable, watermark}, machine_.faults()));
    event.UpdateUserPage();
  }
  const std::span<std::byte> mapping = PERFRIG_TRY(event.ring->Map(arguments.writable));
  mappings_[mapping.data()] = {&event, size};
  ++event.mappings;
  ++event.ring->mappings;
  return mapping;
}

Result<void> MockKernel::Unmap(std::span<std::byte> mapping) {
  const auto found = mappings_.find(mapping.data());
  if (found == mappings_.end()) return Refuse(EINVAL, "not a ring");
  MockEvent& event = *found->second.event;
  munmap(found->first, found->second.size);
  mappings_.erase(found);
  const std::shared_ptr<MockRing> ring = event.ring;
  if (--event.mappings == 0) event.ring = nullptr;
  // The last mapping takes the ring from the events that were redirected to it, too.
  if (--ring->mappings == 0) {
    for (auto& [fd, file] : files_) {
      if (file.event->ring == ring) file.event->ring = nullptr;
    }
  }
  Release(event);
  return {};
}

Result<int> MockKernel::RingDescriptor(EventFd fd) {
  const MockEvent& event = *PERFRIG_TRY(Lookup(fd));
  if (event.ring == nullptr) return Refuse(EINVAL, "the event has no ring");
  return event.ring->descriptor();
}

Result<int> MockKernel::Poll(std::span<pollfd> fds, int /*timeout_milliseconds*/) {
  int ready = 0;
  for (pollfd& entry : fds) {
    const Result<MockEvent*> event = Lookup(EventFd{entry.fd});
    const int state = entry.fd < 0 ? 0 : event ? Readiness(**event, machine_.faults()) : POLLNVAL;
    entry.revents = static_cast<short>(state & (entry.events | POLLHUP | POLLNVAL));
    ready += entry.revents != 0;
  }
  return ready;
}

}  // namespace perfrig
