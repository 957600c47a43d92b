#include "fakes/kernel/overflow.h"

#include <algorithm>
#include <csignal>
#include <ratio>

namespace perfrig {
namespace {

bool Interrupts(const MockEvent& event) {
  return event.source == EventSource::kClock || event.source == EventSource::kHardware;
}

template <typename ThrottlingBody>
void LogThrottling(MockEvent& event, const Moment& moment) {
  const SampleId who = IdentityOf(event, moment);
  WriteRecord(event, moment, {}, ThrottlingBody{who.time, who.id, who.stream_id});
}

// The period that would have hit the attr's frequency, had the last one been that long.
uint64_t PeriodForFrequency(const MockEvent& event, uint64_t now) {
  const uint64_t elapsed = std::max<uint64_t>(now - event.overflow.last_time, 1);
  const double rate = static_cast<double>(event.overflow.period) * std::nano::den / elapsed;
  return std::max<uint64_t>(static_cast<uint64_t>(rate / event.attr.sample_period), 1);
}

void RaiseTrap(const MockEvent& event, const Moment& moment, const Trigger& trigger) {
  moment.task.signals.push_back(
      {.number = SIGTRAP,
       .code = kTrapPerf,
       .address = trigger.address,
       .data = moment.faults.Has("sigtrap-data-dropped") ? 0 : event.attr.sig_data,
       .type = event.attr.type});
}

void Overflow(MockEvent& event, const Moment& moment, const Trigger& trigger, uint64_t period,
              uint64_t overflows_per_tick) {
  OverflowState& state = event.overflow;
  if (Interrupts(event) && ++state.this_tick >= overflows_per_tick) {
    state.throttled = true;
    LogThrottling<ThrottleRecord>(event, moment);
  }
  const bool last = state.allowed != 0 && --state.allowed == 0;
  if (event.attr.sigtrap) RaiseTrap(event, moment, trigger);
  WriteSample(event, moment, trigger, period);
  // As if every fourth interrupt had skidded into the kernel.
  const bool dropped = moment.faults.Has("overflow-signals-dropped") &&
                       event.source == EventSource::kHardware && event.attr.exclude_kernel &&
                       state.total % 4 == 3;
  if (!dropped)
    SignalOwner(event, last && !moment.faults.Has("no-hangup-signal") ? POLL_HUP : POLL_IN);
  if (last && !moment.faults.Has("refresh-limit-ignored")) event.state = EventState::kOff;
  ++state.total;
}

}  // namespace

void AddToEvent(MockEvent& event, uint64_t amount, const Moment& moment, const Trigger& trigger,
                uint64_t overflows_per_tick) {
  OverflowState& state = event.overflow;
  // Linux samples every software occurrence, whatever the period, if samples carry a period.
  if (event.sampling() && !Interrupts(event) && !event.attr.freq &&
      event.attr.sample_type.Has(SampleField::kPeriod)) {
    event.own.count += amount;
    Overflow(event, moment, trigger, amount, overflows_per_tick);
    return;
  }
  // A clock runs on in a mode that it excludes, but takes no sample there.
  const bool silent = event.Excludes(moment.task.position.mode(), moment.faults) ||
                      (event.attr.exclude_idle && moment.task.pid == Pid{0});
  while (event.sampling() && amount >= state.left && event.enabled() && !state.throttled) {
    amount -= state.left;
    event.own.count += state.left;
    const uint64_t ended = state.period;
    event.SetPeriod(event.attr.freq ? PeriodForFrequency(event, moment.time) : ended,
                    moment.faults);
    state.last_time = moment.time;
    if (!silent) Overflow(event, moment, trigger, ended, overflows_per_tick);
  }
  if (!event.enabled()) return;
  event.own.count += amount;
  if (event.sampling() && !state.throttled) state.left -= amount;
}

void Unthrottle(MockEvent& event, const Moment& moment) {
  if (!std::exchange(event.overflow.throttled, false)) return;
  if (!moment.faults.Has("no-unthrottle-record")) LogThrottling<UnthrottleRecord>(event, moment);
}

}  // namespace perfrig
