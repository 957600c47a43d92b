// Feeds a program its input and collects its output, however it was started.
#pragma once

#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/subprocess.h"

namespace perfrig {

class Conversation {
 public:
  static Result<Conversation> Create();

  // The program's ends of the three pipes.
  StandardStreams streams() const;
  // Call once, after starting it. Returns when it has closed its output, with no status filled in.
  Result<ProgramOutput> Run(const RunOptions& options);

 private:
  // The input's read end stays open here, so that a child that stops reading causes no SIGPIPE.
  Pipe in_;
  Pipe out_;
  Pipe err_;
};

}  // namespace perfrig
