// What a fork server and its clients say to each other.
//
//   server -- keeper (one for each request under way) -- the program -- whatever that starts
//
// The server is the program itself, held before its own constructors and its main. A request is a
// connection: ForkRequest, then the new pid, then ForkEnding. A client that hangs up has the
// program and all its descendants killed, and the keeper hangs up once none of them is left. A
// keeper that hangs up in place of giving a pid has started nothing.
#pragma once

#include <unistd.h>

#include <cstddef>

namespace perfrig::preload {

// The server listens on the first. It stops when the other end of the second is closed.
inline constexpr int kForkListener = STDIN_FILENO;
inline constexpr int kForkLifeline = STDOUT_FILENO;

// The arguments follow and then the environment, each word with its NUL. The descriptors are the
// three standard streams and the folder.
struct ForkRequest {
  int arguments = 0;
  int variables = 0;
};
inline constexpr size_t kMostWordBytes = 64 << 10;

struct ForkEnding {
  int wait_status = 0;
  bool left_descendants = false;
};

}  // namespace perfrig::preload
