#include "fakes/programs/connection.h"

#include <sys/socket.h>
#include <sys/un.h>

#include "fakes/preload/messages.h"

namespace perfrig {

void Connection::Answer(const preload::Reply& reply) {
  const int descriptor = reply_descriptor.get();
  preload::Send(socket.get(), {preload::PartOf(reply), {reply_data.data(), reply_data.size()}},
                {&descriptor, reply_descriptor.valid() ? 1u : 0u});
  reply_descriptor.Close();
}

Result<ListeningSocket> ListeningSocket::Create() {
  FileDescriptor listener(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int fd = listener.get();
  sockaddr_un address{.sun_family = AF_UNIX};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  // Bound to no name, it gets a free one.
  if (fd < 0 || bind(fd, generic, sizeof address.sun_family) != 0 || listen(fd, SOMAXCONN) != 0 ||
      getsockname(fd, generic, &size) != 0) {
    return FailErrno("a Unix socket");
  }
  return ListeningSocket{std::move(listener),
                         {&address.sun_path[1], size - offsetof(sockaddr_un, sun_path) - 1}};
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
    if (const pid_t peer = preload::TrustedPeer(fd))
      accepted_.push_back({std::move(accepted), Pid{peer}});
  }
  for (auto waiting = accepted_.begin(); waiting != accepted_.end();) {
    waiting->data.resize(preload::kLargestAttr);
    const ssize_t size = preload::Receive(
        waiting->socket.get(),
        {preload::PartOf(waiting->request), {waiting->data.data(), waiting->data.size()}});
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
