#include "fakes/kernel/attr_checks.h"

#include <unistd.h>

#include <algorithm>

#include "fakes/kernel/refusal.h"

namespace perfrig {
namespace {

constexpr uint32_t kKnownAttrSize = offsetof(Attr, config4);
constexpr uint64_t kKnownReadFormats = (Raw(ReadField::kLost) << 1) - 1;
constexpr uint64_t kKnownBranchOptions = (Raw(BranchOption::kCounters) << 1) - 1;
constexpr BranchSampleType kBranchLevels =
    BranchOption::kUser | BranchOption::kKernel | BranchOption::kHypervisor;
// Those of the programs that call the mock, whatever machine it models.
#if defined(__x86_64__)
constexpr uint64_t kKnownRegisters = 0xff0fff;
#else
constexpr uint64_t kKnownRegisters = (uint64_t{1} << 33) - 1;
#endif

Result<Attr> CopyAttr(Attr* given, const Faults& faults) {
  if (given == nullptr) return Refuse(EFAULT, "no attr");
  const uint32_t size = given->size == 0 ? kSmallestAttrSize : given->size;
  const auto* bytes = reinterpret_cast<const std::byte*>(given);
  const uint32_t known = std::min(size, kKnownAttrSize);
  if (size < kSmallestAttrSize || size > static_cast<uint32_t>(getpagesize()) ||
      std::any_of(bytes + known, bytes + size, [](std::byte b) { return b != std::byte{0}; })) {
    if (!faults.Has("attr-size-not-reported")) given->size = kKnownAttrSize;
    return Refuse(E2BIG, "the attr's size is not one that this kernel knows");
  }
  Attr attr;
  std::memcpy(static_cast<void*>(&attr), bytes, known);
  attr.size = size;
  return attr;
}

bool HasUnknownBits(const Attr& attr) {
  return attr.reserved_flags != 0 || attr.defer_callchain || attr.defer_output ||
         attr.reserved_2 != 0 || attr.aux_action != 0 ||
         !kAllSampleFields.HasAll(attr.sample_type) ||
         (attr.read_format.bits() & ~kKnownReadFormats) != 0;
}

Result<void> CheckSampleFields(const Attr& attr) {
  using enum SampleField;
  const auto bad_mask = [&](SampleField field, uint64_t mask) {
    return attr.sample_type.Has(field) && (mask == 0 || (mask & ~kKnownRegisters) != 0);
  };
  if (bad_mask(kRegsUser, attr.sample_regs_user) || bad_mask(kRegsIntr, attr.sample_regs_intr)) {
    return Refuse(EINVAL, "the register mask is empty or has unknown bits");
  }
  if (attr.sample_type.Has(kBranchStack) &&
      ((attr.branch_sample_type.bits() & ~kKnownBranchOptions) != 0 ||
       attr.branch_sample_type.Without(kBranchLevels).empty())) {
    return Refuse(EINVAL, "the branch filter is empty or has unknown bits");
  }
  if (attr.sample_type.Has(kStackUser) &&
      (attr.sample_stack_user >= UINT16_MAX || attr.sample_stack_user % 8 != 0)) {
    return Refuse(EINVAL, "a stack dump is a multiple of 8 bytes, below 65535");
  }
  if (attr.sample_type.HasAll(kWeight | kWeightStruct))
    return Refuse(EINVAL, "two kinds of weight");
  if (attr.inherit && attr.sample_type.Has(kRead) && !attr.sample_type.Has(kTid)) {
    return Refuse(EINVAL, "inherited counts in samples need the thread's id");
  }
  return {};
}

Result<void> CheckFlags(const Attr& attr) {
  if (attr.inherit_thread && !attr.inherit) return Refuse(EINVAL, "inherit_thread needs inherit");
  if (attr.remove_on_exec && attr.enable_on_exec) {
    return Refuse(EINVAL, "remove_on_exec contradicts enable_on_exec");
  }
  if (attr.sigtrap && !attr.remove_on_exec) return Refuse(EINVAL, "sigtrap needs remove_on_exec");
  return {};
}

void FillDefaults(Attr& attr, const PerfSysctls& sysctls) {
  if (attr.sample_max_stack == 0) attr.sample_max_stack = sysctls.max_stack;
  if (!attr.sample_type.Has(SampleField::kBranchStack)) {
    attr.branch_sample_type = {};
  } else if (!attr.branch_sample_type.Has(kBranchLevels)) {
    if (!attr.exclude_user) attr.branch_sample_type |= BranchOption::kUser;
    if (!attr.exclude_kernel) attr.branch_sample_type |= BranchOption::kKernel;
  }
}

}  // namespace

Result<Attr> AcceptAttr(Attr* given, const MockMachine& machine) {
  Attr attr = PERFRIG_TRY(CopyAttr(given, machine.faults()));
  if (HasUnknownBits(attr) && !machine.faults().Has("reserved-bits-accepted")) {
    return Refuse(EINVAL, "the attr has bits that this kernel does not know");
  }
  PERFRIG_TRY(CheckSampleFields(attr));
  PERFRIG_TRY(CheckFlags(attr));
  FillDefaults(attr, machine.sysctls());
  return attr;
}

Result<void> CheckAttrPermissions(const Attr& attr, bool every_task, const MockTask& caller,
                                  const MockMachine& machine) {
  if (caller.privileged || machine.faults().Has("paranoid-ignored")) return {};
  const int paranoid = machine.sysctls().paranoid;
  const bool sees_kernel = !attr.exclude_kernel || attr.sample_type.Has(SampleField::kPhysAddr) ||
                           attr.branch_sample_type.Has(BranchOption::kKernel);
  if (paranoid > 2 || (paranoid > 1 && sees_kernel) || (paranoid > 0 && every_task)) {
    return Refuse(EACCES, "perf_event_paranoid forbids it");
  }
  if (attr.namespaces) return Refuse(EACCES, "namespace records need privilege");
  return {};
}

Result<void> CheckPeriod(const Attr& attr, uint64_t value, const PerfSysctls& sysctls) {
  const uint64_t most = attr.freq ? sysctls.max_sample_rate : INT64_MAX;
  if (value > most) return Refuse(EINVAL, "the period or frequency is too large");
  return {};
}

bool SameClock(const Attr& a, const Attr& b, const Faults& faults) {
  return (a.use_clockid == b.use_clockid && (!a.use_clockid || a.clockid == b.clockid)) ||
         faults.Has("mixed-clocks-accepted");
}

}  // namespace perfrig
