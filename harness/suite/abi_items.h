// The pieces of the perf_event ABI that the coverage report tracks, named "GROUP.NAME".
//
// A rig reports what its case really did through these, so the report needs no annotations.
#pragma once

#include <string>
#include <vector>

#include "harness/core/abi/attr.h"
#include "harness/suite/case_context.h"

namespace perfrig {

// Every item: "sample.IP", "record.MMAP2", "attr.inherit", "ioctl.REFRESH", "errno.EINVAL"...
std::vector<std::string> AbiItems();

// The attr's flags and sample bits.
void MarkAttr(CaseContext& context, const Attr& attr);
void MarkRecord(CaseContext& context, RecordType type);
// `request` is a PERF_EVENT_IOC_ number.
void MarkIoctl(CaseContext& context, unsigned long request);
// What a perf_event call failed with.
void MarkErrno(CaseContext& context, int error_number);

}  // namespace perfrig
