#include "fakes/programs/connection.h"

#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

namespace perfrig {

void Connection::Answer(const preload::Reply& reply) {
  iovec parts[] = {{const_cast<preload::Reply*>(&reply), sizeof reply},
                   {reply_data.data(), reply_data.size()}};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr message{.msg_iov = parts, .msg_iovlen = 2};
  if (reply_descriptor.valid()) {
    message.msg_control = control;
    message.msg_controllen = sizeof control;
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    *header = {
        .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    const int descriptor = reply_descriptor.get();
    std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  }
  sendmsg(socket.get(), &message, MSG_NOSIGNAL | MSG_DONTWAIT);
  reply_descriptor.Close();
}

Result<Listener> Listener::Create() {
  Listener listener;
  listener.socket_ =
      FileDescriptor(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int fd = listener.socket_.get();
  sockaddr_un address{.sun_family = AF_UNIX};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  // Bound to no name, it gets a free one.
  if (fd < 0 || bind(fd, generic, sizeof address.sun_family) != 0 || listen(fd, SOMAXCONN) != 0 ||
      getsockname(fd, generic, &size) != 0) {
    return FailErrno("the mock kernel's socket");
  }
  listener.name_.assign(&address.sun_path[1], size - offsetof(sockaddr_un, sun_path) - 1);
  return listener;
}

std::vector<int> Listener::descriptors() const {
  std::vector<int> descriptors = {socket_.get()};
  for (const Connection& connection : accepted_) descriptors.push_back(connection.socket.get());
  return descriptors;
}

std::optional<Connection> Listener::Next() {
  for (int fd = 0;
       (fd = accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0;) {
    FileDescriptor accepted(fd);
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid()) {
      accepted_.push_back({std::move(accepted), Pid{peer.pid}});
    }
  }
  for (auto waiting = accepted_.begin(); waiting != accepted_.end();) {
    constexpr size_t kLargestRequestData = 4096;
    waiting->data.resize(kLargestRequestData);
    iovec parts[] = {{&waiting->request, sizeof waiting->request},
                     {waiting->data.data(), waiting->data.size()}};
    const ssize_t size = readv(waiting->socket.get(), parts, 2);
    if (size < 0 && errno == EAGAIN) {
      ++waiting;
      continue;
    }
    Connection connection = std::move(*waiting);
    waiting = accepted_.erase(waiting);
    if (size < static_cast<ssize_t>(sizeof connection.request) ||
        connection.request.call > preload::Call::kPrctl)
      continue;
    connection.data.resize(size - sizeof connection.request);
    return connection;
  }
  return std::nullopt;
}

}  // namespace perfrig
