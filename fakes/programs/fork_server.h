// Starts a program many times for the price of loading it once. Most of a short run of perf is the
// dynamic loader's work on its libraries, which a fork does not repeat.
#pragma once

#include <memory>

#include "fakes/programs/preload_library.h"

namespace perfrig {

// What a program's calls on events reach.
enum class EventsGoTo : uint8_t { kHost, kMockKernel };

// Serves each ToolProcess with the same argv[0], and the same variables for the loader and the
// sanitizers, in this process and its forks. As with ssh-agent, they find it by their environment.
class ForkServer {
 public:
  // Does not wait. Where this fails, or the server gives up later, programs are simply executed.
  static Result<std::unique_ptr<ForkServer>> Start(Program program, EventsGoTo events);
  // Waits for the server's processes to go.
  ~ForkServer();

 private:
  ForkServer() = default;

  std::string variable_;
  std::vector<FileDescriptor> libraries_;
  FileDescriptor lifeline_;
  std::optional<Subprocess> process_;
};

// A Subprocess, except that a fork server starts it if there is one.
class ToolProcess {
 public:
  static Result<ToolProcess> Start(Program program, EventsGoTo events, StandardStreams streams);
  ToolProcess(ToolProcess&&) = default;
  ~ToolProcess();

  Pid pid() const { return pid_; }
  // A descriptor that turns readable when Wait() would return at once.
  Result<FileDescriptor> Ending() const;
  // Call once.
  ExitStatus Wait();

 private:
  ToolProcess() = default;

  Pid pid_ = Pid::kNone;
  FileDescriptor keeper_;  // If it was forked.
  FileDescriptor library_;
  std::optional<Subprocess> executed_;
};

// As RunProgram(), but in a ToolProcess.
Result<ProgramOutput> RunTool(const Program& program, std::string_view input = {});

}  // namespace perfrig
