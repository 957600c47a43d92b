#include "harness/suite/abi_items.h"

#include <sys/ioctl.h>

#include <cstring>

#include "harness/core/abi/attr_flags.h"

namespace perfrig {
namespace {

// By PERF_EVENT_IOC_ command number.
constexpr auto kIoctlNames = std::to_array<std::string_view>(
    {"ENABLE", "DISABLE", "REFRESH", "RESET", "PERIOD", "SET_OUTPUT", "SET_FILTER", "ID", "SET_BPF",
     "PAUSE_OUTPUT", "QUERY_BPF", "MODIFY_ATTRIBUTES"});

// What perf_event_open(2) documents for the call itself, read(2), mmap(2) and the ioctls.
constexpr std::array kErrnos = {E2BIG,  EACCES, EBADF,      EBUSY,     EFAULT, EINTR,
                                EINVAL, EMFILE, ENODEV,     ENOENT,    ENOSPC, ENOSYS,
                                ENOTTY, EPERM,  EOPNOTSUPP, EOVERFLOW, ESRCH};

std::string Item(std::string_view group, std::string_view name) {
  return fmt::format("{}.{}", group, name);
}

}  // namespace

std::vector<std::string> AbiItems() {
  std::vector<std::string> items;
  for (const auto name : kSampleFieldNames) items.push_back(Item("sample", name));
  for (uint32_t type = 0; type <= UINT8_MAX; ++type) {
    const std::string_view name = RecordTypeName(RecordType{type});
    if (!name.empty()) items.push_back(Item("record", name));
  }
  for (const AttrFlag& flag : kAttrFlags) items.push_back(Item("attr", flag.name));
  for (const auto name : kIoctlNames) items.push_back(Item("ioctl", name));
  for (const int number : kErrnos) items.push_back(Item("errno", strerrorname_np(number)));
  return items;
}

void MarkAttr(CaseContext& context, const Attr& attr) {
  for (size_t bit = 0; bit < kSampleFieldNames.size(); ++bit) {
    if ((attr.sample_type.bits() >> bit & 1) != 0) {
      context.MarkExercised(Item("sample", kSampleFieldNames[bit]));
    }
  }
  for (const AttrFlag& flag : kAttrFlags) {
    if (flag.Get(attr) != 0) context.MarkExercised(Item("attr", flag.name));
  }
}

void MarkRecord(CaseContext& context, RecordType type) {
  const std::string_view name = RecordTypeName(type);
  if (!name.empty()) context.MarkExercised(Item("record", name));
}

void MarkIoctl(CaseContext& context, unsigned long request) {
  if (_IOC_TYPE(request) == '$' && _IOC_NR(request) < kIoctlNames.size()) {
    context.MarkExercised(Item("ioctl", kIoctlNames[_IOC_NR(request)]));
  }
}

void MarkErrno(CaseContext& context, int error_number) {
  if (const char* name = strerrorname_np(error_number)) context.MarkExercised(Item("errno", name));
}

}  // namespace perfrig
