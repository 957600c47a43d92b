#include "harness/subjects/tool_fixtures/record_draft.h"

namespace perfrig {
namespace {

constexpr size_t kMostRecords = 2'000'000;

Result<uint64_t> ReadCallchainEntry(const YamlNode& node) {
  const std::string text = PERFRIG_TRY(node.Text());
  if (text.empty() || std::isdigit(text[0])) return node.Number();
  using enum CallchainContext;
  constexpr CallchainContext kContexts[] = {kKernel,      kUser,      kHypervisor,  kGuest,
                                            kGuestKernel, kGuestUser, kUserDeferred};
  return Raw(kContexts[PERFRIG_TRY(node.OneOf(
      "context",
      {"kernel", "user", "hypervisor", "guest", "guest_kernel", "guest_user", "user_deferred"}))]);
}

}  // namespace

static Result<void> ReadYaml(const YamlNode& node, CounterValue& counter) {
  if (node.IsScalar()) return ReadYaml(node, counter.value);
  return ReadMap(node, {Required("value", counter.value), Optional("id", counter.id),
                        Optional("lost", counter.lost)});
}

YamlReader Mode(std::optional<CpuMode>& into) {
  return [&into](const YamlNode& node) {
    return Word(into.emplace(),
                {"unknown", "kernel", "user", "hypervisor", "guest_kernel", "guest_user"})(node);
  };
}

Result<void> RecordDraft::Read(std::vector<YamlField> own) {
  const auto read_pid = [this](const YamlNode& value) -> Result<void> {
    id.pid = PERFRIG_TRY(value.Number<Pid>());
    id.tid = MainThreadOf(id.pid);
    return {};
  };
  own.insert(own.begin(),
             {Optional("pid", read_pid), Optional("tid", id.tid), Optional("time", id.time),
              Optional("cpu", id.cpu), Optional("event", EventReference(machine, event)),
              Optional("id", id.id), Optional("stream_id", id.stream_id),
              Optional("mode", Mode(mode_)), Optional("repeat", repeat_)});
  PERFRIG_TRY(ReadMap(node, own));
  if (node.Find("stream_id")) uses |= SampleField::kStreamId;
  return {};
}

Result<void> RecordDraft::RequirePid() const {
  if (node.Find("pid")) return {};
  return node.Fail("missing key 'pid'");
}

Result<void> RecordDraft::Add(RecordBody body, CpuMode usual_mode) {
  if (repeat_ == 0 || machine.record_count() + repeat_ > kMostRecords) {
    return node.Fail(fmt::format("a history has from 1 to {} of a record", kMostRecords));
  }
  const Record record = {Misc(mode_.value_or(usual_mode), misc), std::move(body), id};
  Attr attr = machine.events[event].attr;
  attr.sample_type |= uses;
  ByteWriter trial;
  if (const auto encoded = EncodeRecord(SampleLayout::Of(attr), record, trial); !encoded) {
    return node.Fail(encoded.error().message);
  }
  machine.Add({record, event, uses, repeat_}, /*timed=*/node.Find("time").has_value());
  return {};
}

YamlField RecordDraft::Flag(std::string_view key, MiscBit bit) {
  return Optional(key, [this, bit](const YamlNode& value) -> Result<void> {
    if (PERFRIG_TRY(value.Bool())) misc |= bit;
    return {};
  });
}

YamlReader RecordDraft::Text(std::string_view& into) {
  return [this, &into](const YamlNode& value) -> Result<void> {
    into = machine.Keep(PERFRIG_TRY(value.Text()));
    return {};
  };
}

YamlReader RecordDraft::Hex(Blob& into, size_t most) {
  return [this, &into, most](const YamlNode& value) -> Result<void> {
    std::vector<std::byte> bytes;
    PERFRIG_TRY(HexBytes(bytes, most)(value));
    into = machine.Keep(std::move(bytes));
    return {};
  };
}

YamlReader RecordDraft::Numbers(Words& into) {
  return [this, &into](const YamlNode& value) -> Result<void> {
    std::vector<uint64_t> words;
    PERFRIG_TRY(ReadYaml(value, words));
    into = machine.Keep(std::move(words));
    return {};
  };
}

YamlReader RecordDraft::Callchain(Words& into) {
  return [this, &into](const YamlNode& value) -> Result<void> {
    std::vector<uint64_t> entries;
    for (const YamlNode& item : PERFRIG_TRY(value.List())) {
      entries.push_back(PERFRIG_TRY(ReadCallchainEntry(item)));
    }
    const bool marked = entries.empty() || IsCallchainContext(entries[0]);
    into = machine.Keep(marked ? entries : WithContexts(entries));
    return {};
  };
}

YamlReader RecordDraft::Reading(CounterReading& into) {
  return [this, &into](const YamlNode& value) -> Result<void> {
    PERFRIG_TRY(value.IsList() ? ReadYaml(value, into.values)
                               : ReadMap(value, {Required("values", into.values),
                                                 Optional("time_enabled", into.time_enabled),
                                                 Optional("time_running", into.time_running)}));
    for (size_t i = 0; i < into.values.size(); ++i) {
      if (into.values[i].id != EventId{}) continue;
      if (event + i >= machine.events.size()) return value.Fail("more values than events");
      into.values[i].id = machine.IdOf(event + i);
    }
    return {};
  };
}

}  // namespace perfrig
