#include "harness/core/analysis/script_fields.h"

#include <absl/strings/str_split.h>

#include "harness/core/base/text.h"
#include "harness/core/events/event_names.h"

namespace perfrig {
namespace {

using enum ScriptField;

struct FieldInfo {
  std::string_view name;
  ScriptField field;
  SampleType needs;  // Any of these.
};

constexpr auto kFields = std::to_array<FieldInfo>({
    {"comm", kComm},
    {"pid", kPid, SampleField::kTid},
    {"tid", kTid, SampleField::kTid},
    {"cpu", kCpu, SampleField::kCpu},
    {"time", kTime, SampleField::kTime},
    {"period", kPeriod},
    {"event", kEvent},
    {"trace", kTrace},
    {"addr", kAddr, SampleField::kAddr},
    {"data_src", kDataSrc, SampleField::kDataSrc},
    {"weight", kWeight, SampleField::kWeight | SampleField::kWeightStruct},
    {"ins_lat", kInstructionLatency, SampleField::kWeightStruct},
    {"retire_lat", kRetireLatency, SampleField::kWeightStruct},
    {"ip", kIp, SampleField::kIp},
    {"sym", kSymbol},
    {"symoff", kSymbolOffset},
    {"dso", kDso},
    {"srcline", kSourceLine},
    {"iregs", kInterruptRegisters, SampleField::kRegsIntr},
    {"uregs", kUserRegisters, SampleField::kRegsUser},
    {"brstack", kBranchStack},
    {"phys_addr", kPhysAddr, SampleField::kPhysAddr},
    {"data_page_size", kDataPageSize, SampleField::kDataPageSize},
    {"code_page_size", kCodePageSize, SampleField::kCodePageSize},
});

// By EventType. Cache events have no name here.
constexpr auto kTypeNames =
    std::to_array<std::string_view>({"hw", "sw", "trace", "-", "raw", "break"});

constexpr ScriptFields kWhoAndWhen = kComm | kTid | kCpu | kTime | kEvent;
constexpr ScriptFields kCode = kIp | kSymbol | kSymbolOffset | kDso;
constexpr ScriptFields kMemory = kAddr | kDataSrc | kWeight | kInstructionLatency | kRetireLatency |
                                 kPhysAddr | kDataPageSize | kCodePageSize;

size_t TypeIndex(const Event& event) {
  return std::min<size_t>(Raw(event.attr.type), kTypeNames.size());
}

Result<ScriptField> FindField(std::string_view word) {
  std::vector<std::string> names;
  for (const FieldInfo& info : kFields) {
    if (info.name == word) return info.field;
    names.emplace_back(info.name);
  }
  return Fail("{}", UnknownWordMessage("or unsupported field", word, names));
}

struct FieldChange {
  ScriptFields added;
  ScriptFields removed;
  bool replaces = true;
};

Result<FieldChange> ParseChange(const std::string& text) {
  FieldChange change;
  const std::vector<std::string> words =
      absl::StrSplit(text, absl::ByAnyChar(", "), absl::SkipEmpty());
  for (const std::string& word : words) {
    const bool is_signed = word.starts_with('+') || word.starts_with('-');
    if (&word == &words.front()) change.replaces = !is_signed;
    if (is_signed == change.replaces) return Fail("either all fields have a + or a -, or none has");
    const ScriptField field = PERFRIG_TRY(FindField(word.substr(is_signed ? 1 : 0)));
    (word.starts_with('-') ? change.removed : change.added) |= field;
  }
  return change;
}

}  // namespace

FieldSelection::FieldSelection() {
  choices_.fill({kWhoAndWhen | kPeriod | kCode});
  choices_[Raw(EventType::kTracepoint)].fields = kWhoAndWhen | kTrace;
  choices_[Raw(EventType::kRaw)].fields |= kMemory;
}

Result<void> FieldSelection::Apply(std::string_view text) {
  if (text.empty()) return Fail("no field given");
  std::span<Choice> chosen = choices_;
  const size_t colon = text.find(':');
  if (colon != std::string_view::npos) {
    const auto* type = std::find(kTypeNames.begin(), kTypeNames.end(), text.substr(0, colon));
    if (type == kTypeNames.end()) {
      return Fail("'{}' is none of the types hw, sw, trace, raw and break", text.substr(0, colon));
    }
    chosen = chosen.subspan(type - kTypeNames.begin(), 1);
    text.remove_prefix(colon + 1);
  }
  const FieldChange change = PERFRIG_TRY(ParseChange(std::string(text)));
  for (Choice& choice : chosen) {
    if (change.replaces) choice = {};
    choice.fields = (choice.fields | change.added).Without(change.removed);
    if (chosen.size() > 1) choice.asked_for |= change.added;
    choice.is_default = false;
  }
  return {};
}

Result<ScriptFields> FieldSelection::For(const Event& event, const Metadata& metadata,
                                         bool callchains) const {
  const Choice& choice = choices_[TypeIndex(event)];
  ScriptFields fields = choice.fields;
  const Event* first = nullptr;
  for (const Event& other : metadata.events) {
    if (TypeIndex(other) != TypeIndex(event) || Is(other.attr, SoftwareEvent::kDummy)) continue;
    if (!first) first = &other;
    if (choice.is_default && callchains && other.attr.sample_type.Has(SampleField::kCallchain)) {
      fields |= kCode;
    }
  }
  if (event.attr.type != EventType::kTracepoint) fields = fields.Without(kTrace);
  if (!first || metadata.features.stat) return fields;

  for (const FieldInfo& info : kFields) {
    if (!fields.Has(info.field) || info.needs.empty() || first->attr.sample_type.Has(info.needs)) {
      continue;
    }
    if (!choice.asked_for.Has(info.field)) {
      fields = fields.Without(info.field);
    } else if (!metadata.feature_sections.contains(Feature::kAuxtrace)) {
      return Fail("the samples of '{}' do not have the field '{}'", first->name, info.name);
    }
  }
  if (choice.asked_for.Has(kSymbolOffset) && !fields.Has(kSymbol)) {
    return Fail("the field 'symoff' needs 'sym'");
  }
  if (fields.Has(kSourceLine) && !fields.Has(kIp)) return Fail("the field 'srcline' needs 'ip'");
  return fields;
}

}  // namespace perfrig
