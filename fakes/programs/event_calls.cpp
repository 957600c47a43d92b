#include "fakes/programs/event_calls.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "fakes/kernel/refusal.h"

namespace perfrig {
namespace {

using preload::Call;

// Room for whatever a program passes as an attr, aligned as one.
struct AttrPage {
  explicit AttrPage(const std::string& data) {
    std::memset(static_cast<void*>(this), 0, sizeof *this);
    std::memcpy(static_cast<void*>(this), data.data(), std::min(data.size(), sizeof *this));
  }

  Attr attr;
  std::array<std::byte, preload::kLargestAttr - sizeof(Attr)> rest;
};

std::string BytesOf(auto value) { return {reinterpret_cast<const char*>(&value), sizeof value}; }

}  // namespace

Result<void> EventCalls::Inject(Call call, const Attr* attr) {
  int error_number = 0;
  for (Injection& injection : injections_) {
    const int injected = injection.Apply(call, attr);
    if (error_number == 0) error_number = injected;
  }
  if (error_number != 0) return Refuse(error_number, "injected");
  return {};
}

Result<EventFd> EventCalls::OptionalEvent(uint64_t inode) {
  if (inode == 0) return EventFd::kNone;
  const Event* event = pipes_.Find(inode);
  if (event == nullptr) return Refuse(EBADF, "not an event");
  return event->fd;
}

Result<int64_t> EventCalls::Perform(Connection& connection, LoggedCall& log) {
  const preload::Request& request = connection.request;
  if (request.call == Call::kOpen) return Open(connection, log);
  if (request.call == Call::kUnmap) {
    pipes_.Unmap(connection.pid, request.arguments[0]);
    return 0;
  }
  if (request.call == Call::kPrctl) {
    log.detail = fmt::format("option={}", request.arguments[0]);
    PERFRIG_TRY(Inject(request.call, nullptr));
    PERFRIG_TRY(kernel_.Prctl(static_cast<int>(request.arguments[0])));
    return 0;
  }
  Event* event = pipes_.Find(request.event);
  if (event == nullptr) return Refuse(EBADF, "not an event");
  log.event = event->number;
  if (request.call == Call::kIoctl) log.detail = IoctlName(request.arguments[0]);
  PERFRIG_TRY(Inject(request.call, &event->attr));
  if (request.call == Call::kRead) return Read(connection, *event, log);
  if (request.call == Call::kIoctl) return Ioctl(connection, *event, log);
  if (request.call == Call::kMap) return Map(connection, *event, log);
  return Fcntl(connection, *event, log);
}

Result<int64_t> EventCalls::Open(Connection& connection, LoggedCall& log) {
  const preload::Request& request = connection.request;
  AttrPage given(connection.data);
  log.attr = given.attr;
  log.tid = Tid{static_cast<int32_t>(request.arguments[0])};
  log.cpu = Cpu{static_cast<int32_t>(request.arguments[1])};
  log.flags = Flags<OpenFlag>::FromBits(request.arguments[2]);
  if (const Event* leader = pipes_.Find(request.event)) log.group = leader->number;
  PERFRIG_TRY(Inject(request.call, &log.attr));
  if (log.tid > kCallingThread && !log.flags.Has(OpenFlag::kCgroup)) tasks_.Adopt(log.tid);
  const EventFd group = PERFRIG_TRY(OptionalEvent(request.event));
  const Result<EventFd> fd = kernel_.Open(&given.attr, {log.tid, log.cpu, group, log.flags});
  if (given.attr.size != log.attr.size) connection.reply_data = BytesOf(given.attr.size);
  if (!fd) return Failure(fd.error());
  auto pipe = pipes_.Add(*fd, log.attr);
  if (!pipe) std::ignore = kernel_.Close(*fd);
  std::tie(connection.reply_descriptor, log.event) = PERFRIG_TRY(std::move(pipe));
  return 0;
}

Result<int64_t> EventCalls::Read(Connection& connection, const Event& event, LoggedCall& log) {
  std::string bytes(std::min(connection.request.room, preload::kLargestData), '\0');
  bytes.resize(PERFRIG_TRY(kernel_.Read(event.fd, std::as_writable_bytes(std::span(bytes)))));
  const Result<CounterReading> reading =
      DecodeCounterReading(event.attr.read_format, AsBytes(bytes));
  if (reading) log.reading = *reading;
  connection.reply_data = bytes;
  return static_cast<int64_t>(bytes.size());
}

Result<int64_t> EventCalls::Ioctl(Connection& connection, const Event& event, LoggedCall& log) {
  const uint64_t request = connection.request.arguments[0];
  uintptr_t argument = connection.request.arguments[1];
  uint64_t shown = static_cast<uint32_t>(argument);
  AttrPage pointee(connection.data);
  const auto first_word = [&] {
    return Load<uint64_t>(reinterpret_cast<std::byte*>(&pointee), ByteOrder::native);
  };
  if (request == PERF_EVENT_IOC_SET_OUTPUT) {
    const Event* output = pipes_.Find(argument);
    shown = output != nullptr ? output->number : 0;
    argument = Raw(PERFRIG_TRY(OptionalEvent(argument)));
  }
  // Whatever the request, the kernel must get no pointer into another process.
  const bool by_pointer = _IOC_SIZE(request) == sizeof(void*) && argument != 0;
  if (by_pointer) argument = reinterpret_cast<uintptr_t>(&pointee);
  const int result = PERFRIG_TRY(kernel_.Ioctl(event.fd, request, argument));
  if (request == PERF_EVENT_IOC_ID) connection.reply_data = BytesOf(first_word());
  log.detail += request == PERF_EVENT_IOC_SET_FILTER
                    ? ' ' + connection.data
                    : fmt::format(" {}", by_pointer ? first_word() : shown);
  return result;
}

Result<int64_t> EventCalls::Map(Connection& connection, const Event& event, LoggedCall& log) {
  const auto [size, protection, flags, offset] = connection.request.arguments;
  const bool writable = (protection & PROT_WRITE) != 0;
  log.detail = fmt::format("size={} writable={:d}", size, writable);
  const uint64_t number = PERFRIG_TRY(
      pipes_.Map(connection.pid, event, {size, writable, (flags & MAP_SHARED) != 0, offset}));
  connection.reply_descriptor =
      FileDescriptor(fcntl(PERFRIG_TRY(kernel_.RingDescriptor(event.fd)), F_DUPFD_CLOEXEC, 0));
  return static_cast<int64_t>(number);
}

Result<int64_t> EventCalls::Fcntl(Connection& connection, Event& event, LoggedCall& log) {
  const auto command = static_cast<int>(connection.request.arguments[0]);
  const auto argument = static_cast<int>(connection.request.arguments[1]);
  log.detail = fmt::format("command={} argument={}", command, command == F_GETFL ? 0 : argument);
  if (command == F_SETOWN) tasks_.Adopt(Tid{argument});
  if (command == F_SETFL) event.program_fd = static_cast<int>(connection.request.arguments[2]);
  return PERFRIG_TRY(kernel_.Fcntl(event.fd, command, argument));
}

}  // namespace perfrig
