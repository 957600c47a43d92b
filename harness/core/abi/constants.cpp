#include "harness/core/abi/constants.h"

namespace perfrig {
namespace {

constexpr auto kKernelRecordNames = std::to_array<std::string_view>({"",
                                                                     "MMAP",
                                                                     "LOST",
                                                                     "COMM",
                                                                     "EXIT",
                                                                     "THROTTLE",
                                                                     "UNTHROTTLE",
                                                                     "FORK",
                                                                     "READ",
                                                                     "SAMPLE",
                                                                     "MMAP2",
                                                                     "AUX",
                                                                     "ITRACE_START",
                                                                     "LOST_SAMPLES",
                                                                     "SWITCH",
                                                                     "SWITCH_CPU_WIDE",
                                                                     "NAMESPACES",
                                                                     "KSYMBOL",
                                                                     "BPF_EVENT",
                                                                     "CGROUP",
                                                                     "TEXT_POKE",
                                                                     "AUX_OUTPUT_HW_ID",
                                                                     "CALLCHAIN_DEFERRED"});

constexpr auto kToolRecordNames = std::to_array<std::string_view>(
    {"ATTR",           "EVENT_TYPE",    "TRACING_DATA",    "BUILD_ID",
     "FINISHED_ROUND", "ID_INDEX",      "AUXTRACE_INFO",   "AUXTRACE",
     "AUXTRACE_ERROR", "THREAD_MAP",    "CPU_MAP",         "STAT_CONFIG",
     "STAT",           "STAT_ROUND",    "EVENT_UPDATE",    "TIME_CONV",
     "FEATURE",        "COMPRESSED",    "FINISHED_INIT",   "COMPRESSED2",
     "BPF_METADATA",   "SCHEDSTAT_CPU", "SCHEDSTAT_DOMAIN"});

}  // namespace

std::string_view RecordTypeName(RecordType type) {
  if (Raw(type) < kKernelRecordNames.size()) return kKernelRecordNames[Raw(type)];
  const uint32_t index = Raw(type) - Raw(RecordType::kHeaderAttr);
  return index < kToolRecordNames.size() ? kToolRecordNames[index] : "";
}

}  // namespace perfrig
