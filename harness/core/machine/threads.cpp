#include "harness/core/machine/threads.h"

#include <fmt/core.h>

#include <utility>

namespace perfrig {
namespace {

// How many later exits a thread's maps outlive.
constexpr size_t kExitsRemembered = 4096;

}  // namespace

ThreadTable::ThreadTable() { Rename(Get(Pid{0}, Tid{0}), "swapper"); }

Thread& ThreadTable::Lookup(Pid pid, Tid tid) {
  const auto found = by_tid_.find(tid);
  Thread& thread = found != by_tid_.end() ? *found->second : Add(pid, tid, SpaceFor(pid, tid));
  if (thread.pid == Pid::kNone && pid != Pid::kNone) {
    thread.pid = pid;
    if (tid != MainThreadOf(pid)) thread.space = SpaceFor(pid, tid);
  }
  recent_[RecentSlot(tid)] = &thread;
  return thread;
}

std::shared_ptr<AddressSpace> ThreadTable::SpaceFor(Pid pid, Tid tid) {
  if (pid == Pid::kNone || tid == MainThreadOf(pid)) return std::make_shared<AddressSpace>();
  return Get(pid, MainThreadOf(pid)).space;
}

Thread& ThreadTable::Add(Pid pid, Tid tid, std::shared_ptr<AddressSpace> space) {
  if (const auto old = by_tid_.find(tid); old != by_tid_.end()) Forget(*old->second);
  std::string* placeholder = &placeholders_.emplace_back(fmt::format(":{}", tid));
  all_.push_back({pid, tid, placeholder, placeholder, std::move(space)});
  return *(by_tid_[tid] = &all_.back());
}

void ThreadTable::Forget(Thread& thread) {
  if (!thread.space) return;
  thread.space.reset();
  by_tid_.erase(thread.tid);
  recent_[RecentSlot(thread.tid)] = nullptr;
}

void ThreadTable::Rename(Thread& thread, std::string_view name) {
  if (thread.placeholder) *std::exchange(thread.placeholder, nullptr) = name;
  thread.name = &*names_.emplace(name).first;
}

void ThreadTable::Fork(Pid parent_pid, Tid parent_tid, Pid pid, Tid tid, bool copy_maps) {
  // If its number has passed to another process, the parent's own fork was lost.
  if (Thread& known = Get(parent_pid, parent_tid); known.pid != parent_pid) Forget(known);
  const Thread parent = Get(parent_pid, parent_tid);
  const bool is_sibling = pid == parent_pid && tid != MainThreadOf(pid);
  Thread& child = Add(pid, tid, is_sibling ? parent.space : SpaceFor(pid, tid));
  if (pid != parent_pid && copy_maps) *child.space = *parent.space;
  if (!parent.placeholder) Rename(child, parent.comm());
}

void ThreadTable::Exit(Tid tid) {
  const auto found = by_tid_.find(tid);
  if (found == by_tid_.end()) return;
  exited_.push_back(found->second);
  if (exited_.size() <= kExitsRemembered) return;
  // A main thread stays for as long as others use its maps, since they find them through it.
  Thread& oldest = *exited_.front();
  if (oldest.tid != MainThreadOf(oldest.pid) || oldest.space.use_count() == 1) Forget(oldest);
  exited_.pop_front();
}

}  // namespace perfrig
