#include "harness/core/machine/machine.h"

#include <sys/mman.h>

namespace perfrig {
namespace {

Mmap2Record Widen(const MmapRecord& record, Misc misc) {
  return {.pid = record.pid,
          .tid = record.tid,
          .start = record.start,
          .size = record.size,
          .offset = record.offset,
          .protection = misc.Has(MiscBit::kMmapData) ? 0U : PROT_EXEC,
          .path = record.path};
}

bool IsGuest(CpuMode mode) { return mode == CpuMode::kGuestKernel || mode == CpuMode::kGuestUser; }

}  // namespace

Machine::Machine(SymbolOptions options, RecordedHost host)
    : instruction_set_(InstructionSetOf(host.arch)), dsos_(std::move(options), std::move(host)) {}

void Machine::SetBuildId(CpuMode mode, const std::string& path, BuildId id) {
  // Old recordings list an object that has no build id with zeros.
  if (IsGuest(mode) || id.Admits({})) return;
  if (mode == CpuMode::kKernel && !IsModuleName(path)) {
    // BPF programs are listed here too.
    if (path.starts_with('[') || path.find("vmlinux") != std::string::npos) {
      kernel_.SetImage(path, std::move(id));
    }
  } else {
    dsos_.SetBuildId(path, std::move(id));
  }
}

bool Machine::IsChangedBy(RecordType type) {
  using enum RecordType;
  return type == kMmap || type == kMmap2 || type == kComm || type == kFork || type == kExit ||
         type == kKsymbol;
}

void Machine::Apply(const Record& record) {
  if (const auto* mmap2 = record.As<Mmap2Record>()) {
    AddMap(record.misc, *mmap2);
  } else if (const auto* mmap = record.As<MmapRecord>()) {
    AddMap(record.misc, Widen(*mmap, record.misc));
  } else if (const auto* comm = record.As<CommRecord>()) {
    Thread& thread = GetThread(comm->pid, comm->tid);
    threads_.Rename(thread, comm->comm);
    if (record.misc.Has(MiscBit::kCommExec)) thread.space->Exec(NewVersion());
  } else if (const auto* fork = record.As<ForkRecord>()) {
    threads_.Fork(fork->parent_pid, fork->parent_tid, fork->pid, fork->tid,
                  !record.misc.Has(MiscBit::kForkExec));
  } else if (const auto* exit = record.As<ExitRecord>()) {
    threads_.Exit(exit->tid);
  } else if (const auto* ksymbol = record.As<KsymbolRecord>()) {
    kernel_.Apply(*ksymbol);
    kernel_version_ = NewVersion();
  }
}

void Machine::AddMap(Misc misc, const Mmap2Record& record) {
  if (misc.mode() == CpuMode::kKernel) {
    kernel_.AddMap(record);
    kernel_version_ = NewVersion();
  } else if (!IsGuest(misc.mode())) {
    GetThread(record.pid, record.tid).space->Insert(dsos_.UserMap(record), NewVersion());
  }
}

Map Machine::FindMap(const Thread& thread, CpuMode mode, Address address) {
  if (mode == CpuMode::kUser) return thread.space->Find(address);
  const Map* map = mode == CpuMode::kKernel ? kernel_.Find(address) : nullptr;
  return map ? *map : Map();
}

Location Machine::Resolve(const Thread& thread, CpuMode mode, Address address) {
  if (mode == CpuMode::kKernel) kernel_.LoadSymbols();
  Location location = FindObject(thread, mode, address);
  if (location.dso) location.symbol = location.dso->FindSymbol(location.offset);
  return location;
}

Location Machine::ResolveEitherSide(const Thread& thread, CpuMode mode, Address address) {
  const Location location = Resolve(thread, mode, address);
  const CpuMode side = Raw(address) >> 63 != 0 ? CpuMode::kKernel : CpuMode::kUser;
  if (location.dso || (mode != CpuMode::kKernel && mode != CpuMode::kUser)) return location;
  return Resolve(thread, side, address);
}

}  // namespace perfrig
