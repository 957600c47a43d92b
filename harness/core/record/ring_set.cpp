#include "harness/core/record/ring_set.h"

#include <algorithm>
#include <map>

#include "harness/core/abi/framing.h"

namespace perfrig {

Result<RingSet> RingSet::Map(Kernel& kernel, const EventSet& events, size_t pages) {
  std::map<std::pair<Cpu, bool>, std::vector<const OpenedEvent*>> sharers;
  for (const SessionEvent& event : events.events()) {
    for (const EventInstance& instance : event.instances) {
      sharers[{instance.cpu, event.spec.attr.write_backward != 0}].push_back(&instance.event);
    }
  }
  // Every ring is mapped before any is shared: an event cannot be mapped anew while others use it.
  RingSet set(kernel);
  for (const auto& [place, members] : sharers) {
    const auto mode = place.second ? RingBuffer::Mode::kOverwrite : RingBuffer::Mode::kKeep;
    set.rings_.push_back({PERFRIG_TRY(RingBuffer::Map(*members[0], pages, mode)), place.second});
  }
  auto ring = set.rings_.begin();
  for (const auto& [place, members] : sharers) {
    for (const OpenedEvent* event : members) {
      if (event != members[0]) PERFRIG_TRY(event->SetOutput(members[0]->fd()));
      ring->live.push_back(event->fd());
    }
    ++ring;
  }
  return set;
}

Result<void> RingSet::Wait(int wake_fd, int timeout_milliseconds) {
  std::vector<pollfd> fds;
  std::vector<Ring*> polled;
  for (Ring& ring : rings_) {
    if (ring.backward || ring.live.empty()) continue;
    fds.push_back({.fd = Raw(ring.live.back()), .events = POLLIN});
    polled.push_back(&ring);
  }
  if (wake_fd >= 0) fds.push_back({.fd = wake_fd, .events = POLLIN});
  const auto ready = kernel_->Poll(fds, timeout_milliseconds);
  if (!ready && ready.error().error_number != EINTR) return Failure(ready.error());
  for (size_t i = 0; i < polled.size(); ++i) {
    if ((fds[i].revents & (POLLHUP | POLLERR)) != 0) polled[i]->live.pop_back();
  }
  return {};
}

bool RingSet::hung_up() const {
  return std::all_of(rings_.begin(), rings_.end(),
                     [](const Ring& ring) { return ring.backward || ring.live.empty(); });
}

// Only the one record that straddles the ring's end is copied.
Result<void> RingSet::Deliver(const std::array<Bytes, 2>& parts, const Sink& sink) {
  if (parts[1].empty()) return sink(parts[0]);
  const size_t whole = WholeRecordsSize(parts[0]);
  PERFRIG_TRY(sink(parts[0].first(whole)));
  if (whole == parts[0].size()) return sink(parts[1]);
  wrapped_.assign(parts[0].begin() + whole, parts[0].end());
  // Records are whole words long, so a header is never split.
  const size_t size = ClaimedSize(wrapped_);
  if (size <= wrapped_.size() || size - wrapped_.size() > parts[1].size()) {
    return Fail("the kernel wrote a record of an impossible size, {} bytes", size);
  }
  const Bytes rest = parts[1].first(size - wrapped_.size());
  wrapped_.insert(wrapped_.end(), rest.begin(), rest.end());
  PERFRIG_TRY(sink(wrapped_));
  return sink(parts[1].subspan(rest.size()));
}

Result<void> RingSet::DrainForward(const Sink& sink) {
  for (Ring& ring : rings_) {
    if (ring.backward) continue;
    const auto parts = PERFRIG_TRY(ring.buffer.Unread());
    if (parts[0].empty()) continue;
    PERFRIG_TRY(Deliver(parts, sink));
    ring.buffer.Consume(parts[0].size() + parts[1].size());
  }
  return {};
}

Result<void> RingSet::DrainBackward(const Sink& sink) const {
  for (const Ring& ring : rings_) {
    if (!ring.backward) continue;
    const RingRecords records = PERFRIG_TRY(ring.buffer.ReadBackward());
    for (size_t i = records.size(); i-- > 0;) {
      PERFRIG_TRY(sink({records[i].body.data() - sizeof(RecordHeader), RecordSize(records[i])}));
    }
  }
  return {};
}

}  // namespace perfrig
