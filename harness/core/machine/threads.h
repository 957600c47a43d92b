// The threads of a machine, through forks, execs, renames, exits and the reuse of their numbers.
#pragma once

#include <array>
#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "harness/core/machine/address_space.h"

namespace perfrig {

struct Thread {
  const std::string& comm() const { return *name; }

  Pid pid = Pid::kNone;
  Tid tid = Tid::kNone;
  // Threads of one name share this pointer. Until a thread is named, it points to a ":TID" of its
  // own, which its first name then overwrites, so that earlier samples get that name too.
  const std::string* name = nullptr;
  std::string* placeholder = nullptr;  // Null once it is named.
  std::shared_ptr<AddressSpace> space;
};

// A Thread and every name that it had last as long as the table.
class ThreadTable {
 public:
  ThreadTable();

  // The thread that has this number now. One that was never seen is added.
  Thread& Get(Pid pid, Tid tid) {
    Thread* thread = recent_[RecentSlot(tid)];
    return thread && thread->tid == tid && thread->pid == pid ? *thread : Lookup(pid, tid);
  }

  void Rename(Thread& thread, std::string_view name);
  // Replaces any thread that had the number. A new process gets a copy of its parent's maps, unless
  // the recorder only made up the fork to describe a process that was already running.
  void Fork(Pid parent_pid, Tid parent_tid, Pid pid, Tid tid, bool copy_maps);
  // The thread is still known for a good while, as the last of its samples follow its exit.
  void Exit(Tid tid);

 private:
  static constexpr size_t kRecent = 1024;
  static size_t RecentSlot(Tid tid) { return static_cast<uint32_t>(tid) % kRecent; }

  Thread& Lookup(Pid pid, Tid tid);
  Thread& Add(Pid pid, Tid tid, std::shared_ptr<AddressSpace> space);
  std::shared_ptr<AddressSpace> SpaceFor(Pid pid, Tid tid);
  void Forget(Thread& thread);

  std::deque<Thread> all_;
  std::unordered_map<Tid, Thread*> by_tid_;
  std::array<Thread*, kRecent> recent_ = {};
  std::deque<Thread*> exited_;
  std::unordered_set<std::string> names_;
  std::deque<std::string> placeholders_;
};

}  // namespace perfrig
