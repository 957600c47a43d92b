// The server's side of fakes/preload/protocol.h.
#pragma once

#include <vector>

#include "fakes/preload/protocol.h"
#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/ids.h"

namespace perfrig {

// One call, from its request to its reply.
struct Connection {
  // A caller that has gone meanwhile is no error.
  void Answer(const preload::Reply& reply);

  FileDescriptor socket;
  Pid pid{};
  preload::Request request;
  std::string data;

  std::string reply_data;
  FileDescriptor reply_descriptor;
};

// It does not block.
struct ListeningSocket {
  static Result<ListeningSocket> Create();

  FileDescriptor socket;
  std::string name;  // In the abstract namespace, without its leading NUL.
};

class Listener {
 public:
  explicit Listener(FileDescriptor socket) : socket_(std::move(socket)) {}

  // Each turns readable when Next() may have something.
  std::vector<int> descriptors() const;
  // A call whose request has arrived. Never waits, and turns other users' processes away.
  std::optional<Connection> Next();

 private:
  FileDescriptor socket_;
  std::vector<Connection> accepted_;
};

}  // namespace perfrig
