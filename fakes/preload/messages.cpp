#include "fakes/preload/messages.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstring>

namespace perfrig::preload {
namespace {

struct Message {
  Message(std::initializer_list<iovec> parts, size_t descriptor_bytes)
      : header{.msg_iov = const_cast<iovec*>(parts.begin()),
               .msg_iovlen = parts.size(),
               .msg_control = control,
               .msg_controllen = descriptor_bytes == 0 ? 0 : CMSG_LEN(descriptor_bytes)} {}

  alignas(cmsghdr) char control[CMSG_SPACE(kMostDescriptors * sizeof(int))] = {};
  msghdr header;
};

}  // namespace

bool Connect(int socket, const char* name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t length = strnlen(name, sizeof address.sun_path - 1);
  memcpy(&address.sun_path[1], name, length);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  return TEMP_FAILURE_RETRY(connect(socket, reinterpret_cast<sockaddr*>(&address), size)) == 0;
}

pid_t TrustedPeer(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  const bool known = getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0;
  return known && peer.uid == geteuid() ? peer.pid : 0;
}

bool Send(int socket, std::initializer_list<iovec> parts, std::span<const int> descriptors) {
  Message message(parts, descriptors.size_bytes());
  if (cmsghdr* rights = CMSG_FIRSTHDR(&message.header)) {
    *rights = {message.header.msg_controllen, SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), descriptors.data(), descriptors.size_bytes());
  }
  return TEMP_FAILURE_RETRY(sendmsg(socket, &message.header, MSG_NOSIGNAL)) >= 0;
}

ssize_t Receive(int socket, std::initializer_list<iovec> parts, std::span<int> descriptors) {
  Message message(parts, descriptors.size_bytes());
  const ssize_t size = TEMP_FAILURE_RETRY(recvmsg(socket, &message.header, MSG_CMSG_CLOEXEC));
  if (size < 0) return -1;
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&message.header)) {
    memcpy(descriptors.data(), CMSG_DATA(rights), rights->cmsg_len - CMSG_LEN(0));
  }
  if ((message.header.msg_flags & MSG_CTRUNC) == 0) return size;
  errno = EMFILE;
  return -1;
}

}  // namespace perfrig::preload
