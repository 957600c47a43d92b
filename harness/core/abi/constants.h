// The perf_event ABI's numbers. They are our own, since recordings come from kernels newer than
// any build host's header; constants_test.cpp holds them against that header.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "harness/core/base/flags.h"

namespace perfrig {

// attr.type. Dynamic PMUs take the numbers above these.
enum class EventType : uint32_t {
  kHardware = 0,
  kSoftware = 1,
  kTracepoint = 2,
  kCache = 3,
  kRaw = 4,
  kBreakpoint = 5,
};

// attr.sample_type.
enum class SampleField : uint64_t {
  kIp = 1 << 0,
  kTid = 1 << 1,
  kTime = 1 << 2,
  kAddr = 1 << 3,
  kRead = 1 << 4,
  kCallchain = 1 << 5,
  kId = 1 << 6,
  kCpu = 1 << 7,
  kPeriod = 1 << 8,
  kStreamId = 1 << 9,
  kRaw = 1 << 10,
  kBranchStack = 1 << 11,
  kRegsUser = 1 << 12,
  kStackUser = 1 << 13,
  kWeight = 1 << 14,
  kDataSrc = 1 << 15,
  kIdentifier = 1 << 16,
  kTransaction = 1 << 17,
  kRegsIntr = 1 << 18,
  kPhysAddr = 1 << 19,
  kAux = 1 << 20,
  kCgroup = 1 << 21,
  kDataPageSize = 1 << 22,
  kCodePageSize = 1 << 23,
  kWeightStruct = 1 << 24,
};
template <>
inline constexpr bool kIsFlagBit<SampleField> = true;
using SampleType = Flags<SampleField>;

// By bit number, as in PERF_SAMPLE_*.
inline constexpr auto kSampleFieldNames = std::to_array<std::string_view>({"IP",
                                                                           "TID",
                                                                           "TIME",
                                                                           "ADDR",
                                                                           "READ",
                                                                           "CALLCHAIN",
                                                                           "ID",
                                                                           "CPU",
                                                                           "PERIOD",
                                                                           "STREAM_ID",
                                                                           "RAW",
                                                                           "BRANCH_STACK",
                                                                           "REGS_USER",
                                                                           "STACK_USER",
                                                                           "WEIGHT",
                                                                           "DATA_SRC",
                                                                           "IDENTIFIER",
                                                                           "TRANSACTION",
                                                                           "REGS_INTR",
                                                                           "PHYS_ADDR",
                                                                           "AUX",
                                                                           "CGROUP",
                                                                           "DATA_PAGE_SIZE",
                                                                           "CODE_PAGE_SIZE",
                                                                           "WEIGHT_STRUCT"});
inline constexpr SampleType kAllSampleFields =
    SampleType::FromBits((uint64_t{1} << kSampleFieldNames.size()) - 1);

// attr.read_format.
enum class ReadField : uint64_t {
  kTimeEnabled = 1 << 0,
  kTimeRunning = 1 << 1,
  kId = 1 << 2,
  kGroup = 1 << 3,
  kLost = 1 << 4,
};
template <>
inline constexpr bool kIsFlagBit<ReadField> = true;
using ReadFormat = Flags<ReadField>;

// attr.branch_sample_type.
enum class BranchOption : uint64_t {
  kUser = 1 << 0,
  kKernel = 1 << 1,
  kHypervisor = 1 << 2,
  kAny = 1 << 3,
  kAnyCall = 1 << 4,
  kAnyReturn = 1 << 5,
  kIndirectCall = 1 << 6,
  kAbortTransaction = 1 << 7,
  kInTransaction = 1 << 8,
  kNoTransaction = 1 << 9,
  kConditional = 1 << 10,
  kCallStack = 1 << 11,
  kIndirectJump = 1 << 12,
  kCall = 1 << 13,
  kNoFlags = 1 << 14,
  kNoCycles = 1 << 15,
  kTypeSave = 1 << 16,
  kHardwareIndex = 1 << 17,
  kPrivilegeSave = 1 << 18,
  kCounters = 1 << 19,
};
template <>
inline constexpr bool kIsFlagBit<BranchOption> = true;
using BranchSampleType = Flags<BranchOption>;

// The kernel writes the types below 64, and recording tools the rest.
enum class RecordType : uint32_t {
  kMmap = 1,
  kLost = 2,
  kComm = 3,
  kExit = 4,
  kThrottle = 5,
  kUnthrottle = 6,
  kFork = 7,
  kRead = 8,
  kSample = 9,
  kMmap2 = 10,
  kAux = 11,
  kItraceStart = 12,
  kLostSamples = 13,
  kSwitch = 14,
  kSwitchCpuWide = 15,
  kNamespaces = 16,
  kKsymbol = 17,
  kBpfEvent = 18,
  kCgroup = 19,
  kTextPoke = 20,
  kAuxOutputHwId = 21,
  kCallchainDeferred = 22,

  kHeaderAttr = 64,
  kHeaderEventType = 65,
  kHeaderTracingData = 66,
  kHeaderBuildId = 67,
  kFinishedRound = 68,
  kIdIndex = 69,
  kAuxtraceInfo = 70,
  kAuxtrace = 71,
  kAuxtraceError = 72,
  kThreadMap = 73,
  kCpuMap = 74,
  kStatConfig = 75,
  kStat = 76,
  kStatRound = 77,
  kEventUpdate = 78,
  kTimeConv = 79,
  kHeaderFeature = 80,
  kCompressed = 81,
  kFinishedInit = 82,
  kCompressed2 = 83,
  kBpfMetadata = 84,
  kSchedstatCpu = 85,
  kSchedstatDomain = 86,
};

constexpr bool IsKernelRecord(RecordType type) { return type < RecordType::kHeaderAttr; }

// As perf prints it, such as "MMAP2". Empty for a type that we do not know.
std::string_view RecordTypeName(RecordType type);

// The low three bits of a record's misc field.
enum class CpuMode : uint16_t {
  kUnknown = 0,
  kKernel = 1,
  kUser = 2,
  kHypervisor = 3,
  kGuestKernel = 4,
  kGuestUser = 5,
};

// The other bits of misc. The same bit means different things in different records.
enum class MiscBit : uint16_t {
  kProcMapParseTimeout = 1 << 12,
  kMmapData = 1 << 13,
  kCommExec = 1 << 13,
  kForkExec = 1 << 13,
  kSwitchOut = 1 << 13,
  kExactIp = 1 << 14,
  kSwitchOutPreempt = 1 << 14,
  kMmapBuildId = 1 << 14,
  kLostSamplesBpf = 1 << 15,
  kBuildIdSize = 1 << 15,
};
template <>
inline constexpr bool kIsFlagBit<MiscBit> = true;

// Callchain entries that say whose addresses follow.
enum class CallchainContext : uint64_t {
  kHypervisor = uint64_t{0} - 32,
  kKernel = uint64_t{0} - 128,
  kUser = uint64_t{0} - 512,
  kUserDeferred = uint64_t{0} - 640,  // Followed by the cookie of a CALLCHAIN_DEFERRED record.
  kGuest = uint64_t{0} - 2048,
  kGuestKernel = uint64_t{0} - 2176,
  kGuestUser = uint64_t{0} - 2560,
};

constexpr bool IsCallchainContext(uint64_t entry) { return entry >= uint64_t{0} - 4095; }

}  // namespace perfrig
