// One request to `perfrig mock`, and its reply.
#pragma once

#include <cstddef>

#include "fakes/preload/protocol.h"

namespace perfrig::preload {

struct Exchange {
  // The reply's result, or -1 with errno set. Raises the signals that came with it.
  int64_t Run();

  Request request;
  const void* data = nullptr;
  size_t data_size = 0;
  void* into = nullptr;  // For the reply's data: `request.room` bytes.
  int descriptor = -1;   // The one that came with the reply. It closes on exec.
};

// A variable as it was at the first call, since a program may clear its environment. Or empty.
const char* SocketName();
const char* RootFolder();

}  // namespace perfrig::preload
