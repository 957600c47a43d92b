// A process that forks the program for one request after another, and answers for its descendants.
#pragma once

#include <optional>

namespace perfrig::preload {

struct Arguments {
  int count = 0;
  char** words = nullptr;
};

// Whether this kernel lists a process's children, without which they cannot all be killed.
bool CanKeep();

// Serves the request on a connection. In the keeper it returns nothing, when all is over. In the
// program it returns the arguments, with the process as an exec by the client would have left it.
std::optional<Arguments> Keep(int connection);

}  // namespace perfrig::preload
