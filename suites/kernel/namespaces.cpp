// NAMESPACES records, and whose numbers an event reports.
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "harness/core/kernel/linux_kernel.h"
#include "suites/capabilities/process_features.h"

namespace perfrig {
namespace {

DEFINE_SUITE(namespaces, "Namespaces in records", .on = kKernel, .needs = {"privileged"});

// Each device and inode, in the record's order. Zeros for a kind that the kernel lacks.
Numbers LinksOf(const Task& task) {
  Numbers links;
  for (const char* kind : {"net", "uts", "ipc", "pid", "user", "mnt", "cgroup"}) {
    struct stat status = {};
    stat(fmt::format("/proc/{}/ns/{}", task.tid(), kind).c_str(), &status);
    links.insert(links.end(), {status.st_dev, status.st_ino});
  }
  return links;
}

void ExpectRecordOf(const Task& task, TestEvent& event) {
  const auto record = event.TakeOne<NamespacesRecord>();
  Numbers links;
  for (const NamespaceLink& link : record.links)
    links.insert(links.end(), {link.device, link.inode});
  EXPECT_EQ(record.pid, task.pid());
  EXPECT_EQ(record.tid, task.tid());
  EXPECT_EQ(links, LinksOf(task));
}

DEFINE_CASE(namespaces, are_recorded_for_each_new_task) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"namespaces"}), task);
  TestEvent other = rig.OpenRing(Dummy({"task"}), task);
  ExpectRecordOf(task.Fork(), event);
  ExpectRecordOf(task.StartThread(), event);
  EXPECT_EQ(TypesOf(other.Drain()), "FORK FORK");
}

DEFINE_CASE(namespaces, are_recorded_when_they_change, .needs = {"namespaces.mount"}) {
  Task& task = rig.Spawn();
  TestEvent event = rig.OpenRing(Dummy({"namespaces"}), task);
  ASSERT_EQ(task.Execute(Unshare, CLONE_NEWNS), 0);
  ExpectRecordOf(task, event);
}

DEFINE_CASE(namespaces, pids_are_those_that_the_opener_sees, .needs = {"namespaces.pid"}) {
  const Founder founder(rig);
  TestEvent event = rig.OpenRing(Dummy({"comm", "namespaces", "inherit"}), founder.target());
  ASSERT_EQ(founder.task.Execute(Unshare, CLONE_NEWPID), 0);
  event.Drain();
  Task& inner = founder.task.Fork();
  ExpectRecordOf(inner, event);
  inner.Rename("inner");
  EXPECT_EQ(event.TakeOne<CommRecord>().pid, inner.pid());
}

// The pid that an event opened here reports for the caller.
uint64_t OwnPidInASample(uint64_t /*unused*/) {
  LinuxKernel kernel;
  const Attr attr = Sampling(Software(SoftwareEvent::kPageFaults), 1, SampleField::kTid);
  const Result<OpenedEvent> event = OpenedEvent::Open(kernel, attr);
  if (!event) return 0;
  const Result<RingBuffer> ring = RingBuffer::Map(*event, 1);
  void* page = mmap(nullptr, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  PerfrigStoreBytes(reinterpret_cast<uint64_t>(page), 1, 0);
  return ring ? Load<uint32_t>(&ring->data()[sizeof(RecordHeader)], ByteOrder::native) : 0;
}

DEFINE_CASE(namespaces, opener_inside_one_sees_its_numbers, .needs = {"namespaces.pid"}) {
  Task& task = rig.Spawn();
  ASSERT_EQ(task.Execute(Unshare, CLONE_NEWPID), 0);
  EXPECT_EQ(task.Fork().Execute(OwnPidInASample), 1);
}

}  // namespace
}  // namespace perfrig
