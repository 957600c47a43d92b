#include "harness/core/events/attr_text.h"

#include "harness/core/abi/attr_flags.h"

namespace perfrig {
namespace {

using Names = std::span<const std::string_view>;

constexpr std::string_view kReadNames[] = {"TOTAL_TIME_ENABLED", "TOTAL_TIME_RUNNING", "ID",
                                           "GROUP", "LOST"};
constexpr std::string_view kBranchNames[] = {
    "USER",     "KERNEL",    "HV",        "ANY",      "ANY_CALL",   "ANY_RETURN", "IND_CALL",
    "ABORT_TX", "IN_TX",     "NO_TX",     "COND",     "CALL_STACK", "IND_JUMP",   "CALL",
    "NO_FLAGS", "NO_CYCLES", "TYPE_SAVE", "HW_INDEX", "PRIV_SAVE",  "COUNTERS"};
constexpr std::string_view kHardwareNames[] = {"CPU_CYCLES",
                                               "INSTRUCTIONS",
                                               "CACHE_REFERENCES",
                                               "CACHE_MISSES",
                                               "BRANCH_INSTRUCTIONS",
                                               "BRANCH_MISSES",
                                               "BUS_CYCLES",
                                               "STALLED_CYCLES_FRONTEND",
                                               "STALLED_CYCLES_BACKEND",
                                               "REF_CPU_CYCLES"};
constexpr std::string_view kSoftwareNames[] = {
    "CPU_CLOCK",        "TASK_CLOCK",      "PAGE_FAULTS",     "CONTEXT_SWITCHES",
    "CPU_MIGRATIONS",   "PAGE_FAULTS_MIN", "PAGE_FAULTS_MAJ", "ALIGNMENT_FAULTS",
    "EMULATION_FAULTS", "DUMMY",           "BPF_OUTPUT",      "CGROUP_SWITCHES"};
constexpr std::string_view kCacheNames[] = {"L1D", "L1I", "LL", "DTLB", "ITLB", "BPU", "NODE"};
constexpr std::string_view kOperationNames[] = {"READ", "WRITE", "PREFETCH"};
constexpr std::string_view kResultNames[] = {"ACCESS", "MISS"};

// perf lists a few of the sample bits out of their order.
constexpr uint8_t kSampleBitOrder[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12,
                                       13, 16, 18, 15, 14, 17, 19, 20, 21, 22, 23, 24};
static_assert(std::size(kSampleBitOrder) == kSampleFieldNames.size());

std::string BitNames(uint64_t bits, Names names, std::span<const uint8_t> order = {}) {
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    const size_t bit = order.empty() ? i : order[i];
    if ((bits >> bit & 1) != 0) text += fmt::format("|{}", names[bit]);
  }
  if (const uint64_t unknown = bits >> names.size() << names.size()) {
    text += fmt::format("|{:#x}", unknown);
  }
  return text.empty() ? "0" : text.substr(1);
}

AttrField Decimal(std::string_view name, uint64_t value, std::string_view label = {}) {
  return {name, label.empty() ? name : label, value, std::to_string(value)};
}

AttrField Hex(std::string_view name, uint64_t value, std::string_view label = {}) {
  return {name, label.empty() ? name : label, value,
          value == 0 ? "0" : fmt::format("{:#x}", value)};
}

AttrField Bits(std::string_view name, uint64_t bits, Names names,
               std::span<const uint8_t> order = {}) {
  return {name, name, bits, BitNames(bits, names, order)};
}

}  // namespace

std::vector<AttrField> AttrFields(const Attr& attr) {
  std::vector<AttrField> fields = {
      Decimal("type", Raw(attr.type)),
      Decimal("size", attr.size),
      Hex("config", attr.config),
      Decimal("sample_period", attr.sample_period, "{ sample_period, sample_freq }"),
      Bits("sample_type", attr.sample_type.bits(), kSampleFieldNames, kSampleBitOrder),
      Bits("read_format", attr.read_format.bits(), kReadNames),
  };
  for (const AttrFlag& flag : kAttrFlags) fields.push_back(Decimal(flag.name, flag.Get(attr)));
  fields.insert(
      fields.end(),
      {
          Decimal("wakeup_events", attr.wakeup_events, "{ wakeup_events, wakeup_watermark }"),
          Decimal("bp_type", attr.bp_type),
          Hex("config1", attr.config1, "{ bp_addr, config1 }"),
          Hex("config2", attr.config2, "{ bp_len, config2 }"),
          Bits("branch_sample_type", attr.branch_sample_type.bits(), kBranchNames),
          Hex("sample_regs_user", attr.sample_regs_user),
          Decimal("sample_stack_user", attr.sample_stack_user),
          {"clockid", "clockid", static_cast<uint32_t>(attr.clockid), std::to_string(attr.clockid)},
          Hex("sample_regs_intr", attr.sample_regs_intr),
          Decimal("aux_watermark", attr.aux_watermark),
          Decimal("sample_max_stack", attr.sample_max_stack),
          Decimal("aux_sample_size", attr.aux_sample_size),
          Decimal("aux_action", attr.aux_action),
          Decimal("sig_data", attr.sig_data),
          Hex("config3", attr.config3),
          Hex("config4", attr.config4),
      });
  return fields;
}

std::string AttrText(const Attr& attr) {
  std::string text;
  for (const AttrField& field : AttrFields(attr)) {
    if (text.empty() || field.value != 0) text += fmt::format(" {}={}", field.name, field.text);
  }
  return text.substr(1);
}

std::string ConfigSymbol(const Attr& attr) {
  const uint64_t config = attr.config;
  if (attr.type == EventType::kHardware && config < std::size(kHardwareNames)) {
    return fmt::format("PERF_COUNT_HW_{}", kHardwareNames[config]);
  }
  if (attr.type == EventType::kSoftware && config < std::size(kSoftwareNames)) {
    return fmt::format("PERF_COUNT_SW_{}", kSoftwareNames[config]);
  }
  const uint8_t cache = config & 0xff;
  const uint8_t operation = config >> 8 & 0xff;
  const uint8_t result = config >> 16 & 0xff;
  if (attr.type != EventType::kCache || cache >= std::size(kCacheNames) ||
      operation >= std::size(kOperationNames) || result >= std::size(kResultNames)) {
    return "";
  }
  return fmt::format("{0}RESULT_{1} | {0}OP_{2} | {0}{3}", "PERF_COUNT_HW_CACHE_",
                     kResultNames[result], kOperationNames[operation], kCacheNames[cache]);
}

}  // namespace perfrig
