#include "fakes/kernel/sideband.h"

#include <sys/mman.h>
#include <unistd.h>

namespace perfrig {
namespace {

bool WantsTasks(const Attr& attr) {
  return attr.task || attr.comm || attr.mmap || attr.mmap2 || attr.mmap_data;
}

Flags<MiscBit> BitIf(bool condition, MiscBit bit) { return condition ? bit : Flags<MiscBit>(); }

}  // namespace

void ReportFork(const Watchers& watchers, const Moment& moment, const MockTask& child) {
  const MockTask& parent = moment.faults.Has("fork-parent-is-child") ? child : moment.task;
  for (MockEvent* event : watchers) {
    if (!WantsTasks(event->attr)) continue;
    const uint64_t time = IdentityOf(*event, moment).time;
    WriteRecord(*event, moment, {}, ForkRecord{child.pid, parent.pid, child.tid, parent.tid, time});
  }
}

void ReportExit(const Watchers& watchers, const Moment& moment) {
  const MockTask& task = moment.task;
  for (MockEvent* event : watchers) {
    if (!WantsTasks(event->attr)) continue;
    WriteRecord(*event, moment, {},
                ExitRecord{task.pid, task.parent, task.tid, MainThreadOf(task.parent),
                           IdentityOf(*event, moment).time});
  }
}

void ReportComm(const Watchers& watchers, const Moment& moment, bool exec) {
  const MockTask& task = moment.task;
  const Misc misc(CpuMode::kUnknown,
                  BitIf(exec && !moment.faults.Has("no-comm-exec-bit"), MiscBit::kCommExec));
  for (MockEvent* event : watchers) {
    if (event->attr.comm)
      WriteRecord(*event, moment, misc, CommRecord{task.pid, task.tid, task.comm});
  }
}

void ReportMapping(const Watchers& watchers, const Moment& moment, const TaskMapping& mapping) {
  const MockTask& task = moment.task;
  const bool code = (mapping.protection & PROT_EXEC) != 0;
  const FileOffset offset = moment.faults.Has("mmap-offset-in-pages")
                                ? FileOffset{Raw(mapping.offset) / getpagesize()}
                                : mapping.offset;
  for (MockEvent* event : watchers) {
    const Attr& attr = event->attr;
    if (code ? !attr.mmap && !attr.mmap2 : !attr.mmap_data) continue;
    const bool by_build_id = attr.mmap2 && attr.build_id && !mapping.build_id.empty();
    const Misc misc(CpuMode::kUser,
                    BitIf(!code, MiscBit::kMmapData) | BitIf(by_build_id, MiscBit::kMmapBuildId));
    if (attr.mmap2) {
      WriteRecord(*event, moment, misc,
                  Mmap2Record{task.pid, task.tid, mapping.start, mapping.size, offset,
                              mapping.device_major, mapping.device_minor, mapping.inode, 0,
                              mapping.build_id, mapping.protection, mapping.flags, mapping.path});
    } else {
      WriteRecord(
          *event, moment, misc,
          MmapRecord{task.pid, task.tid, mapping.start, mapping.size, offset, mapping.path});
    }
  }
}

void ReportSwitch(const Watchers& watchers, const Moment& moment, const MockTask& other,
                  Flags<MiscBit> direction) {
  if (moment.faults.Has("switch-direction-lost")) direction = {};
  for (MockEvent* event : watchers) {
    if (!event->attr.context_switch) continue;
    WriteRecord(*event, moment, Misc(CpuMode::kUnknown, direction),
                event->task != nullptr ? RecordBody(SwitchRecord{})
                                       : SwitchCpuWideRecord{other.pid, other.tid});
  }
}

}  // namespace perfrig
