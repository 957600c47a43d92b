#include "fakes/preload/exchange.h"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "fakes/preload/messages.h"

namespace perfrig::preload {
namespace {

// A handler's own calls do no work, or each signal would raise the next.
thread_local bool in_handler = false;

template <size_t Size>
const char* Remembered(const char* variable, std::array<char, Size>& copy) {
  const char* value = copy[0] == '\0' ? getenv(variable) : nullptr;
  if (value != nullptr && strlen(value) < Size) memcpy(copy.data(), value, strlen(value));
  return copy.data();
}

bool Converse(int connection, Exchange& exchange, Reply& reply) {
  const iovec data{const_cast<void*>(exchange.data), exchange.data_size};
  return Send(connection, {PartOf(exchange.request), data}) &&
         Receive(connection, {PartOf(reply), {exchange.into, exchange.request.room}},
                 {&exchange.descriptor, 1}) >= 0;
}

void Raise(const Signal& signal) {
  siginfo_t info{};
  info.si_signo = signal.number;
  info.si_code = signal.code;
  if (signal.number == SIGTRAP) {
    // libc has no names for the two fields after the address.
    auto* fields = reinterpret_cast<char*>(&info.si_addr);
    memcpy(fields, &signal.address, sizeof signal.address);
    memcpy(fields + sizeof signal.address, &signal.data, sizeof signal.data);
    memcpy(fields + sizeof signal.address + sizeof signal.data, &signal.type, sizeof signal.type);
  } else {
    info.si_fd = signal.fd;
  }
  const bool nested = in_handler;
  in_handler = true;
  syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), signal.number, &info);
  in_handler = nested;
}

}  // namespace

const char* SocketName() {
  static std::array<char, sizeof(sockaddr_un::sun_path) - 1> name;
  return Remembered(kSocketVariable, name);
}

const char* RootFolder() {
  static std::array<char, 512> folder;
  return Remembered(kRootVariable, folder);
}

int64_t Exchange::Run() {
  const int errno_before = errno;
  request.tid = gettid();
  if (in_handler) request.caller = 0;
  Reply reply{-ENOSYS};  // With no answer, the run is over.
  const int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  if (connection < 0) return -1;
  if (Connect(connection, SocketName()) && !Converse(connection, *this, reply))
    reply.result = -errno;
  close(connection);
  for (uint32_t i = 0; i < reply.signal_count; ++i) Raise(reply.signals[i]);
  errno = reply.result < 0 ? static_cast<int>(-reply.result) : errno_before;
  return reply.result < 0 ? -1 : reply.result;
}

}  // namespace perfrig::preload
