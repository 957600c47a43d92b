// A perf_event kernel in a library: deterministic, in virtual time, with real bytes in real rings.
//
//   MockKernel kernel(hardware);
//   MockTask& task = kernel.machine().Spawn(Pid{100}, "worker");
//   EventFd fd = *kernel.Open(&attr, {.tid = task.tid});
//   kernel.machine().Execute(task, Work::Typical(1'000'000));
//
// An error has Linux's errno, and a message that names the rule.
#pragma once

#include "fakes/kernel/fake_sysfs.h"
#include "fakes/kernel/mock_machine.h"
#include "harness/core/kernel/kernel.h"

namespace perfrig {

class MockKernel final : public Kernel {
 public:
  // At first the calls come from a privileged process with this pid, which runs on CPU 0.
  explicit MockKernel(HardwareModel hardware = {}, const Faults& faults = {},
                      Pid caller = Pid{1000});
  ~MockKernel() override;

  MockMachine& machine() { return machine_; }
  MockTask& caller() { return *caller_; }
  void SetCaller(MockTask& task) { caller_ = &task; }

  // The memfd behind the event's ring, for another process to map. The kernel keeps it.
  Result<int> RingDescriptor(EventFd fd);
  // What callers asked for that is not modelled. Each such call failed with ENOSYS.
  const std::vector<std::string>& unmodelled() const { return unmodelled_; }

  Result<std::string> ReadFile(const std::string& path) const override;
  Result<std::vector<std::string>> ListFolder(const std::string& path) const override;

  Result<EventFd> Open(Attr* attr, const OpenArguments& arguments) override;
  Result<void> Close(EventFd fd) override;
  Result<int> Ioctl(EventFd fd, unsigned long request, uintptr_t argument) override;
  Result<size_t> Read(EventFd fd, std::span<std::byte> into) override;
  Result<std::span<std::byte>> Map(EventFd fd, const MapArguments& arguments) override;
  Result<void> Unmap(std::span<std::byte> mapping) override;
  // Never blocks, since nothing else could act meanwhile: with nothing ready, it returns zero.
  Result<int> Poll(std::span<pollfd> fds, int timeout_milliseconds) override;
  Result<int> Fcntl(EventFd fd, int command, uintptr_t argument) override;
  Result<void> Prctl(int option) override;

 private:
  struct OpenFile {
    MockEvent* event = nullptr;
    bool close_on_exec = false;
  };
  struct Mapping {
    MockEvent* event = nullptr;
    size_t size = 0;
  };

  const FileTree& SystemFiles() const;
  // Lets the time of one system call pass, and finds its event.
  Result<MockEvent*> Enter(EventFd fd);
  Result<MockEvent*> Lookup(EventFd fd);
  Failure Unmodelled(std::string what);
  // Frees the event unless a descriptor or a mapping still holds it.
  void Release(MockEvent& event);
  Result<void> Control(MockEvent& event, unsigned long request, uintptr_t argument);

  MockMachine machine_;
  MockTask* caller_;
  std::map<EventFd, OpenFile> files_;
  std::map<std::byte*, Mapping> mappings_;
  std::vector<std::string> unmodelled_;
  mutable FileTree system_files_;  // Made when it is first needed.
};

}  // namespace perfrig
