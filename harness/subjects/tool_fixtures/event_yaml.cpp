#include <absl/strings/ascii.h>

#include "harness/core/abi/attr_flags.h"
#include "harness/core/events/event_names.h"
#include "harness/subjects/tool_fixtures/machine_parts.h"

namespace perfrig {
namespace {

std::vector<std::string> SampleFieldWords() {
  std::vector<std::string> words;
  for (const std::string_view name : kSampleFieldNames) {
    words.push_back(absl::AsciiStrToLower(std::string(name)));
  }
  return words;
}

Result<void> ReadLegacyEvent(const YamlNode& node, Attr& attr) {
  const std::optional<LegacyEvent> event = FindLegacyEvent(PERFRIG_TRY(node.Text()));
  if (!event) return node.FailUnknown("event", LegacyEventNames());
  attr.type = event->type;
  attr.config = event->config;
  return {};
}

YamlReader FlagValue(const AttrFlag& flag, Attr& attr) {
  return [&](const YamlNode& node) -> Result<void> {
    const Result<bool> as_word = node.Bool();
    const uint64_t value = as_word ? *as_word : PERFRIG_TRY(node.Number());
    if (value >> flag.width) return node.Fail(fmt::format("too large for {}", flag.name));
    flag.Set(attr, value);
    return {};
  };
}

Result<Event> ReadEvent(const YamlNode& node) {
  Event event = Event::Of(kUsualAttr);
  Attr& attr = event.attr;
  uint32_t type = 0;
  std::optional<uint32_t> size;
  std::vector<YamlField> fields = {
      Optional("name", event.name),
      Optional("ids", event.ids),
      Optional("type", type),
      Optional("config", attr.config),
      Optional("is", [&](const YamlNode& value) { return ReadLegacyEvent(value, attr); }),
      Optional("size", size),
      Optional("sample_period", attr.sample_period),
      Optional("sample_type", Bits(attr.sample_type, SampleFieldWords())),
      Optional("read_format",
               Bits(attr.read_format, {"time_enabled", "time_running", "id", "group", "lost"})),
      Optional("branch_sample_type",
               Bits(attr.branch_sample_type,
                    {"user",       "kernel",     "hv",       "any",       "any_call",
                     "any_return", "ind_call",   "abort_tx", "in_tx",     "no_tx",
                     "cond",       "call_stack", "ind_jump", "call",      "no_flags",
                     "no_cycles",  "type_save",  "hw_index", "priv_save", "counters"})),
      Optional("wakeup_events", attr.wakeup_events),
      Optional("bp_type", attr.bp_type),
      Optional("config1", attr.config1),
      Optional("config2", attr.config2),
      Optional("config3", attr.config3),
      Optional("sample_regs_user", attr.sample_regs_user),
      Optional("sample_stack_user", attr.sample_stack_user),
      Optional("sample_regs_intr", attr.sample_regs_intr),
      Optional("clockid", attr.clockid),
      Optional("aux_watermark", attr.aux_watermark),
      Optional("sample_max_stack", attr.sample_max_stack),
      Optional("aux_sample_size", attr.aux_sample_size),
      Optional("sig_data", attr.sig_data),
  };
  for (const AttrFlag& flag : kAttrFlags) {
    fields.push_back(Optional(flag.name, FlagValue(flag, attr)));
  }
  PERFRIG_TRY(ReadMap(node, fields));
  if (node.Find("is") && (node.Find("type") || node.Find("config"))) {
    return node.Fail("give either 'is', or 'type' and 'config'");
  }
  if (node.Find("type")) attr.type = EventType{type};
  attr.size = size.value_or(NeededSize(attr));
  if (attr.size < kSmallestAttrSize || attr.size > sizeof attr) {
    return node.Fail(
        fmt::format("an attr's size is from {} to {}", kSmallestAttrSize, sizeof attr));
  }
  return event;
}

}  // namespace

Result<void> ReadEvents(const YamlNode& node, FakeMachine& machine) {
  machine.events.clear();
  for (const YamlNode& item : PERFRIG_TRY(node.List())) {
    machine.events.push_back(PERFRIG_TRY(ReadEvent(item)));
  }
  size_t needed = 1;
  for (const FakeRecord& record : machine.history()) needed = std::max(needed, record.event + 1);
  if (machine.events.size() >= needed) return {};
  return node.Fail(fmt::format("too few events: the machine's records need {}", needed));
}

YamlReader EventReference(const FakeMachine& machine, size_t& into) {
  return [&](const YamlNode& node) -> Result<void> {
    std::vector<std::string> references;
    for (size_t i = 0; i < machine.events.size(); ++i) references.push_back(std::to_string(i));
    for (const Event& event : machine.events) {
      references.push_back(event.name.empty() ? EventName(event.attr) : event.name);
    }
    into = PERFRIG_TRY(node.OneOf("event", references)) % machine.events.size();
    return {};
  };
}

}  // namespace perfrig
