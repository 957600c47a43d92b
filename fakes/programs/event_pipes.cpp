#include "fakes/programs/event_pipes.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "fakes/preload/protocol.h"

namespace perfrig {
namespace {

perf_event_mmap_page& PageOf(std::span<std::byte> mapping) {
  return *reinterpret_cast<perf_event_mmap_page*>(mapping.data());
}

uint64_t TailOf(std::span<std::byte> mapping) {
  return __atomic_load_n(&PageOf(mapping).data_tail, __ATOMIC_ACQUIRE);
}

}  // namespace

Result<std::pair<FileDescriptor, uint32_t>> EventPipes::Add(EventFd fd, const Attr& attr) {
  Pipe pipe = PERFRIG_TRY(Pipe::Create());
  struct stat status {};
  for (const int end : {pipe.read_end.get(), pipe.write_end.get()}) fcntl(end, F_SETFL, O_NONBLOCK);
  if (fchmod(pipe.read_end.get(), preload::kEventMode & ~S_IFMT) != 0 ||
      fstat(pipe.read_end.get(), &status) != 0) {
    return FailErrno("marking an event's pipe");
  }
  events_[status.st_ino] = {++opened_, fd, attr, std::move(pipe.write_end)};
  return std::pair(std::move(pipe.read_end), opened_);
}

EventPipes::Event* EventPipes::Find(uint64_t inode) {
  const auto found = events_.find(inode);
  return found == events_.end() ? nullptr : &found->second;
}

int EventPipes::ProgramFd(EventFd fd) const {
  for (const auto& [inode, event] : events_) {
    if (event.fd == fd) return event.program_fd;
  }
  return -1;
}

Result<uint64_t> EventPipes::Map(Pid pid, const Event& event, const MapArguments& arguments) {
  const std::span<std::byte> mapping = PERFRIG_TRY(kernel_.Map(event.fd, arguments));
  uint64_t number = 0;
  while (rings_.contains({pid, number})) ++number;
  rings_[{pid, number}] = {mapping, arguments.writable, event.attr.write_backward != 0,
                           PageOf(mapping).data_head};
  return number;
}

void EventPipes::Unmap(Pid pid, uint64_t number) {
  if (const auto ring = rings_.extract({pid, number}))
    std::ignore = kernel_.Unmap(ring.mapped().mapping);
}

void EventPipes::UnmapAll(Pid pid) {
  for (auto ring = rings_.lower_bound({pid, 0});
       ring != rings_.end() && ring->first.first == pid;) {
    Unmap(pid, ring++->first.second);
  }
}

std::vector<int> EventPipes::descriptors() const {
  std::vector<int> descriptors;
  descriptors.reserve(events_.size());
  for (const auto& [inode, event] : events_) descriptors.push_back(event.write_end.get());
  return descriptors;
}

void EventPipes::CloseUnused() {
  std::vector<pollfd> pipes;
  for (const int fd : descriptors()) pipes.push_back({fd});
  if (poll(pipes.data(), pipes.size(), 0) <= 0) return;
  auto event = events_.begin();
  for (const pollfd& pipe : pipes) {
    if (pipe.revents != 0) std::ignore = kernel_.Close(event->second.fd);
    event = pipe.revents != 0 ? events_.erase(event) : std::next(event);
  }
}

void EventPipes::Notify(bool may_hang_up) {
  for (auto& [key, ring] : rings_) CopyNewRecords(ring);
  if (rings_.empty()) return;
  // The first poll of a ring takes its wake-up, which is due to every event that shares the ring.
  std::set<int> woken;
  std::vector<std::tuple<Event*, int, bool>> states;
  for (auto& [inode, event] : events_) {
    // Linux hangs up on an event without a ring too, but a pipe cannot take that back.
    const Result<int> ring = kernel_.RingDescriptor(event.fd);
    if (!event.write_end.valid() || !ring) continue;
    pollfd state{Raw(event.fd), POLLIN};
    std::ignore = kernel_.Poll({&state, 1}, 0);
    if ((state.revents & POLLIN) != 0) woken.insert(*ring);
    states.emplace_back(&event, *ring, (state.revents & POLLHUP) != 0);
  }
  for (const auto& [event, ring, ended] : states) {
    if (woken.contains(ring)) std::ignore = write(event->write_end.get(), "!", 1);
    if (ended && may_hang_up) event->write_end.Close();
  }
}

void EventPipes::CopyNewRecords(Ring& ring) {
  if (copies_ == nullptr || ring.backward) return;
  const std::string_view data = AsText(ring.mapping.subspan(getpagesize()));
  const auto at = [&](size_t size) {
    std::string bytes(data.substr(ring.copied % data.size(), size));
    return bytes.append(data.substr(0, size - bytes.size()));
  };
  const uint64_t head = PageOf(ring.mapping).data_head;
  // A reader that kept pace has let the kernel write over some of them.
  if (head - ring.copied > data.size()) ring.copied = head;
  while (ring.copied < head) {
    const size_t size =
        RecordHeader::At(AsBytes(at(sizeof(RecordHeader))).data(), ByteOrder::native).size;
    copies_->push_back(at(size));
    ring.copied += std::max(size, sizeof(RecordHeader));
  }
}

bool EventPipes::Ring::IsBehind() const {
  const uint64_t tail = TailOf(mapping);
  const size_t size = mapping.size() - getpagesize();
  return writable && !backward && stuck_at != tail && PageOf(mapping).data_head - tail > size / 2;
}

bool EventPipes::AwaitsReader() const {
  return std::any_of(rings_.begin(), rings_.end(),
                     [](const auto& ring) { return ring.second.IsBehind(); });
}

void EventPipes::GiveUpOnReaders() {
  for (auto& [key, ring] : rings_) {
    if (ring.IsBehind()) ring.stuck_at = TailOf(ring.mapping);
  }
}

}  // namespace perfrig
