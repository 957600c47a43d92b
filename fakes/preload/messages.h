// Messages, with descriptors, on Unix sockets whose names are abstract. Each call sets errno as
// libc does, and uses nothing of the C++ runtime.
#pragma once

#include <sys/types.h>
#include <sys/uio.h>

#include <initializer_list>
#include <span>

namespace perfrig::preload {

inline constexpr size_t kMostDescriptors = 4;

// `name` is without its leading NUL.
bool Connect(int socket, const char* name);
// The process at the other end. Zero if it is another user's, since anyone can reach such a name.
pid_t TrustedPeer(int socket);

bool Send(int socket, std::initializer_list<iovec> parts, std::span<const int> descriptors = {});
// The message's size, zero at the end, or -1. The descriptors that came with it close on exec.
ssize_t Receive(int socket, std::initializer_list<iovec> parts, std::span<int> descriptors = {});

// An object, as a part of a message.
template <typename T>
iovec PartOf(const T& object) {
  return {const_cast<T*>(&object), sizeof object};
}

}  // namespace perfrig::preload
