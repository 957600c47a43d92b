#include "fakes/kernel/record_output.h"

#include <csignal>
#include <ctime>

namespace perfrig {
namespace {

constexpr uint64_t kSecond = 1'000'000'000;

void CountLoss(MockEvent& primary, const Faults& faults) {
  ++primary.lost;
  if (!faults.Has("loss-undercounted") || primary.lost > 1) ++primary.ring->unreported_loss;
}

}  // namespace

uint64_t ClockTime(clockid_t clock, uint64_t time) {
  switch (clock) {
    case CLOCK_REALTIME:
      return time + 1'700'000'000 * kSecond;
    case CLOCK_TAI:
      return time + 1'700'000'037 * kSecond;
    case CLOCK_BOOTTIME:
      return time + 30 * kSecond;
    case CLOCK_MONOTONIC_RAW:
      return time + 20 * kSecond;
    default:
      return time + 10 * kSecond;
  }
}

SampleId IdentityOf(const MockEvent& event, const Moment& moment) {
  const bool own_clock = event.attr.use_clockid && !moment.faults.Has("clockid-ignored");
  const EventId id = event.primary().id;
  return {.pid = moment.task.pid,
          .tid = moment.task.tid,
          .time = own_clock ? ClockTime(event.attr.clockid, moment.time) : moment.time,
          .id = id,
          .stream_id = moment.faults.Has("stream-id-is-id") ? id : event.id,
          .cpu = moment.task.cpu,
          .identifier = id};
}

void WriteRecord(MockEvent& event, const Moment& moment, Misc misc, RecordBody body) {
  MockEvent& primary = event.primary();
  if (primary.ring == nullptr || !primary.ring->has_data()) return;
  MockRing& ring = *primary.ring;
  const Attr& attr = event.attr;
  const SampleLayout layout = SampleLayout::Of(attr);

  Record record{misc, std::move(body), IdentityOf(event, moment)};
  if (moment.faults.Has("trailer-cpu-is-zero")) record.sample_id.cpu = Cpu{0};
  const Record loss{{}, LostRecord{primary.id, ring.unreported_loss}, IdentityOf(primary, moment)};
  ByteWriter out;
  const bool encoded = (ring.unreported_loss == 0 || EncodeRecord(layout, loss, out)) &&
                       EncodeRecord(layout, record, out);
  if (!encoded || !ring.Accepts(out.size(), attr.write_backward)) {
    CountLoss(primary, moment.faults);
    return;
  }
  ring.unreported_loss = 0;
  bool wake = ring.Write(out.bytes(), attr.write_backward);
  const bool sample = record.type() == RecordType::kSample;
  if (sample && !attr.watermark && attr.wakeup_events != 0) {
    wake |= ring.CountSample(attr.wakeup_events);
  }
  ring.readable |= wake;
  // An overflow sends a signal of its own.
  if (wake && !sample) SignalOwner(event, POLL_IN);
}

void SignalOwner(MockEvent& event, int code) {
  const SignalRoute& route = event.primary().signal;
  if (!route.on || route.owner == nullptr) return;
  route.owner->signals.push_back(route.number == 0 ? DeliveredSignal{SIGIO, SI_KERNEL}
                                                   : DeliveredSignal{route.number, code, route.fd});
}

}  // namespace perfrig
