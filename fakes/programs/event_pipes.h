// The events and rings that programs hold, and the pipes that stand for them there.
#pragma once

#include "fakes/kernel/mock_kernel.h"

namespace perfrig {

class EventPipes {
 public:
  struct Event {
    uint32_t number = 0;
    EventFd fd = EventFd::kNone;
    Attr attr;
    FileDescriptor write_end;  // Closed to hang up.
    int program_fd = -1;       // As the program knew it when it asked for signals.
  };

  explicit EventPipes(MockKernel& kernel) : kernel_(kernel) {}

  // Returns the program's end of the pipe, and the event's number.
  Result<std::pair<FileDescriptor, uint32_t>> Add(EventFd fd, const Attr& attr);
  // By the pipe's inode. Null if there is none.
  Event* Find(uint64_t inode);
  int ProgramFd(EventFd fd) const;

  // The lowest number that none of the process's other rings has.
  Result<uint64_t> Map(Pid pid, const Event& event, const MapArguments& arguments);
  void Unmap(Pid pid, uint64_t number);
  void UnmapAll(Pid pid);

  // Each turns to an error when no program has its event open any more.
  std::vector<int> descriptors() const;
  // Closes those events.
  void CloseUnused();
  // Passes wake-ups and hang-ups on to the programs.
  void Notify(bool may_hang_up);

  // Whether a reader has been woken up or would be soon, and should get the time to catch up.
  bool AwaitsReader() const;
  // Stops waiting for the readers that are behind, until they move again.
  void GiveUpOnReaders();

  // From now on, appends every record that reaches a forward ring to `records`.
  void CopyRecordsTo(std::vector<std::string>& records) { copies_ = &records; }

 private:
  struct Ring {
    bool IsBehind() const;

    std::span<std::byte> mapping;
    bool writable = false;
    bool backward = false;
    uint64_t copied = 0;
    std::optional<uint64_t> stuck_at;
  };

  void CopyNewRecords(Ring& ring);

  MockKernel& kernel_;
  std::map<uint64_t, Event> events_;
  std::map<std::pair<Pid, uint64_t>, Ring> rings_;
  uint32_t opened_ = 0;
  std::vector<std::string>* copies_ = nullptr;
};

}  // namespace perfrig
