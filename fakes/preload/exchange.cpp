#include "fakes/preload/exchange.h"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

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

bool Connect(int connection) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t length = strlen(SocketName());
  memcpy(&address.sun_path[1], SocketName(), length);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  return TEMP_FAILURE_RETRY(connect(connection, reinterpret_cast<sockaddr*>(&address), size)) == 0;
}

bool Send(int connection, Exchange& exchange) {
  iovec parts[] = {{&exchange.request, sizeof exchange.request},
                   {const_cast<void*>(exchange.data), exchange.data_size}};
  const msghdr message{.msg_iov = parts, .msg_iovlen = 2};
  return TEMP_FAILURE_RETRY(sendmsg(connection, &message, MSG_NOSIGNAL)) >= 0;
}

bool Receive(int connection, Exchange& exchange, Reply& reply) {
  iovec parts[] = {{&reply, sizeof reply}, {exchange.into, exchange.request.room}};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))];
  msghdr message{
      .msg_iov = parts, .msg_iovlen = 2, .msg_control = control, .msg_controllen = sizeof control};
  const ssize_t size = TEMP_FAILURE_RETRY(recvmsg(connection, &message, MSG_CMSG_CLOEXEC));
  if (size < 0) return false;
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message)) {
    memcpy(&exchange.descriptor, CMSG_DATA(header), sizeof(int));
  }
  if ((message.msg_flags & MSG_CTRUNC) != 0) reply.result = -EMFILE;
  if (size == 0) reply.result = -ENOSYS;
  return true;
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
  Reply reply;
  const int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  if (connection < 0) return -1;
  if (!Connect(connection)) {
    reply.result = -ENOSYS;  // The run is over.
  } else if (!Send(connection, *this) || !Receive(connection, *this, reply)) {
    reply.result = -errno;
  }
  close(connection);
  for (uint32_t i = 0; i < reply.signal_count; ++i) Raise(reply.signals[i]);
  errno = reply.result < 0 ? static_cast<int>(-reply.result) : errno_before;
  return reply.result < 0 ? -1 : reply.result;
}

}  // namespace perfrig::preload
