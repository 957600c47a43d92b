#include "fakes/kernel/mock_event.h"

namespace perfrig {
namespace {

// As on x86, a counter starts below zero, so that a reader has to extend its sign.
constexpr int kCounterWidth = 48;
constexpr int64_t kCounterPreset = INT32_MAX;

std::vector<MockEvent*> With(MockEvent* first, std::vector<MockEvent*> rest) {
  rest.insert(rest.begin(), first);
  return rest;
}

template <typename TallyOf>
CounterReading Read(MockEvent& event, TallyOf tally_of) {
  const bool group = event.attr.read_format.Has(ReadField::kGroup);
  const std::vector<MockEvent*> members = group ? event.Group() : std::vector{&event};
  const Tally first = tally_of(*members.front());
  CounterReading reading{first.enabled, first.running};
  for (MockEvent* member : members) {
    reading.values.push_back({tally_of(*member).count, member->primary().id, member->lost});
  }
  return reading;
}

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  count += other.count;
  enabled += other.enabled;
  running += other.running;
  return *this;
}

std::vector<MockEvent*> MockEvent::Group() { return With(&head(), head().siblings); }

std::vector<MockEvent*> MockEvent::Family() { return With(this, children); }

bool MockEvent::Excludes(CpuMode mode, const Faults& faults) const {
  if (mode == CpuMode::kKernel) return attr.exclude_kernel;
  return attr.exclude_user && !faults.Has("exclude-user-ignored");
}

void MockEvent::SetPeriod(uint64_t period, const Faults& faults) {
  overflow.period = period;
  overflow.left = period + faults.Has("period-one-too-long");
}

CounterReading MockEvent::ReadFamily(const Faults& faults) {
  return Read(*this, [&](const MockEvent& member) {
    Tally sum = member.own;
    if (!faults.Has("exited-children-dropped")) sum += member.departed;
    if (faults.Has("live-children-dropped")) return sum;
    for (const MockEvent* child : member.children) sum += child->own;
    return sum;
  });
}

CounterReading MockEvent::ReadAlone() {
  return Read(*this, [&](const MockEvent& member) {
    // Linux adds the times of departed children, but only outside the group format.
    Tally tally = member.own;
    if (!attr.read_format.Has(ReadField::kGroup)) tally += {0, departed.enabled, departed.running};
    return tally;
  });
}

uint64_t MockEvent::CounterRegister() const {
  return (own.count + departed.count - ring->page().offset) & ((uint64_t{1} << kCounterWidth) - 1);
}

void MockEvent::UpdateUserPage() {
  if (ring == nullptr) return;
  Tally sum = own;
  sum += departed;
  perf_event_mmap_page& page = ring->page();
  ++page.lock;
  page.offset = static_cast<int64_t>(sum.count);
  if (readable_by_user) {
    page.cap_user_rdpmc = 1;
    page.pmc_width = kCounterWidth;
    page.index = enabled() ? Raw(id) + 1 : 0;
    if (enabled()) page.offset += kCounterPreset;
  }
  page.time_enabled = sum.enabled;
  page.time_running = sum.running;
  ++page.lock;
}

}  // namespace perfrig
