// Carries out a program's system calls on the mock kernel.
#pragma once

#include "fakes/programs/call_log.h"
#include "fakes/programs/connection.h"
#include "fakes/programs/event_pipes.h"
#include "fakes/programs/host_tasks.h"
#include "fakes/programs/injection.h"

namespace perfrig {

class EventCalls {
 public:
  EventCalls(MockKernel& kernel, HostTasks& tasks, EventPipes& pipes,
             std::vector<Injection> injections)
      : kernel_(kernel), tasks_(tasks), pipes_(pipes), injections_(std::move(injections)) {}

  // For the calls from kOpen on, as the kernel's current caller. Fills in what goes with the reply.
  Result<int64_t> Perform(Connection& connection, LoggedCall& log);

 private:
  using Event = EventPipes::Event;

  Result<void> Inject(preload::Call call, const Attr* attr);
  Result<EventFd> OptionalEvent(uint64_t inode);
  Result<int64_t> Open(Connection& connection, LoggedCall& log);
  Result<int64_t> Read(Connection& connection, const Event& event, LoggedCall& log);
  Result<int64_t> Ioctl(Connection& connection, const Event& event, LoggedCall& log);
  Result<int64_t> Map(Connection& connection, const Event& event, LoggedCall& log);
  Result<int64_t> Fcntl(Connection& connection, Event& event, LoggedCall& log);

  MockKernel& kernel_;
  HostTasks& tasks_;
  EventPipes& pipes_;
  std::vector<Injection> injections_;
};

}  // namespace perfrig
