#include <sys/mman.h>

#include "harness/subjects/tool_fixtures/record_draft.h"

namespace perfrig {

static Result<void> ReadYaml(const YamlNode& node, NamespaceLink& link) {
  return ReadMap(node, {Required("device", link.device), Required("inode", link.inode)});
}

namespace {

// For a body that starts with its task.
template <typename Body>
Result<void> AddOfTask(RecordDraft& draft, Body body) {
  PERFRIG_TRY(draft.RequirePid());
  body.pid = draft.id.pid;
  body.tid = draft.id.tid;
  return draft.Add(std::move(body));
}

// The kernel's own map is named after the symbol at its start, and has that address as its offset.
template <typename Body>
Result<void> ReadMapping(RecordDraft& draft, Body& body, std::vector<YamlField> keys) {
  FakeObject object;
  keys.insert(keys.end(), {Required("start", body.start), Required("size", body.size),
                           Optional("offset", body.offset),
                           Required("file", ObjectReference(draft.machine, object)),
                           draft.Flag("data", MiscBit::kMmapData),
                           draft.Flag("timed_out", MiscBit::kProcMapParseTimeout)});
  PERFRIG_TRY(draft.Read(std::move(keys)));
  if (object.kind == FakeObject::Kind::kKernel) {
    object.path += "_text";
    if (!draft.node.Find("offset")) body.offset = FileOffset{Raw(body.start)};
  }
  body.path = draft.machine.Keep(object.path);
  if (draft.node.Find("build_id")) draft.misc |= MiscBit::kMmapBuildId;
  if (!object.InKernel() && ModeAt(body.start) == CpuMode::kUser) return AddOfTask(draft, body);
  body.pid = draft.id.pid;
  return draft.Add(body, CpuMode::kKernel);
}

Result<void> ReadMmap(RecordDraft& draft) {
  MmapRecord body;
  return ReadMapping(draft, body, {});
}

Result<void> ReadMmap2(RecordDraft& draft) {
  Mmap2Record body{.protection = PROT_READ | PROT_EXEC, .flags = MAP_PRIVATE};
  return ReadMapping(draft, body,
                     {Optional("major", body.device_major), Optional("minor", body.device_minor),
                      Optional("inode", body.inode), Optional("generation", body.inode_generation),
                      Optional("build_id", draft.Hex(body.build_id, Mmap2Record::kLongestBuildId)),
                      Optional("prot", body.protection), Optional("flags", body.flags)});
}

Result<void> ReadComm(RecordDraft& draft) {
  CommRecord body;
  PERFRIG_TRY(draft.Read(
      {Required("name", draft.Text(body.comm)), draft.Flag("exec", MiscBit::kCommExec)}));
  return AddOfTask(draft, body);
}

// Without a parent, it is a thread of its own process.
template <typename Body>
Result<void> ReadTask(RecordDraft& draft) {
  std::optional<Pid> parent;
  std::optional<Tid> parent_thread;
  PERFRIG_TRY(draft.Read({Optional("ppid", parent), Optional("ptid", parent_thread),
                          draft.Flag("exec", MiscBit::kForkExec)}));
  const Pid parent_pid = parent.value_or(draft.id.pid);
  return AddOfTask(draft, Body{.parent_pid = parent_pid,
                               .parent_tid = parent_thread.value_or(MainThreadOf(parent_pid))});
}

EventId IdOf(const RecordDraft& draft) {
  return draft.id.id == EventId{} ? draft.machine.IdOf(draft.event) : draft.id.id;
}

Result<void> ReadLost(RecordDraft& draft) {
  uint64_t lost = 0;
  PERFRIG_TRY(draft.Read({Required("lost", lost)}));
  return draft.Add(LostRecord{IdOf(draft), lost});
}

Result<void> ReadLostSamples(RecordDraft& draft) {
  LostSamplesRecord body;
  PERFRIG_TRY(
      draft.Read({Required("lost", body.lost), draft.Flag("bpf", MiscBit::kLostSamplesBpf)}));
  return draft.Add(body);
}

template <typename Body>
Result<void> ReadThrottling(RecordDraft& draft) {
  PERFRIG_TRY(draft.Read({}));
  return draft.Add(Body{.id = IdOf(draft), .stream_id = draft.id.stream_id});
}

Result<void> ReadRead(RecordDraft& draft) {
  ReadRecord body;
  PERFRIG_TRY(draft.Read({Required("read", draft.Reading(body.reading))}));
  return AddOfTask(draft, body);
}

Result<void> ReadAux(RecordDraft& draft) {
  AuxRecord body;
  PERFRIG_TRY(draft.Read({Required("offset", body.offset), Required("size", body.size),
                          Optional("flags", body.flags)}));
  return draft.Add(body);
}

Result<void> ReadItraceStart(RecordDraft& draft) {
  PERFRIG_TRY(draft.Read({}));
  return AddOfTask(draft, ItraceStartRecord{});
}

// One that names the other task is CPU-wide.
Result<void> ReadSwitch(RecordDraft& draft) {
  std::optional<Pid> other;
  std::optional<Tid> other_thread;
  PERFRIG_TRY(draft.Read({draft.Flag("out", MiscBit::kSwitchOut),
                          draft.Flag("preempt", MiscBit::kSwitchOutPreempt),
                          Optional("other_pid", other), Optional("other_tid", other_thread)}));
  if (!other && other_thread) return draft.node.Fail("missing key 'other_pid'");
  if (!other) return draft.Add(SwitchRecord{});
  return draft.Add(SwitchCpuWideRecord{*other, other_thread.value_or(MainThreadOf(*other))});
}

Result<void> ReadNamespaces(RecordDraft& draft) {
  NamespacesRecord body;
  PERFRIG_TRY(draft.Read({Required("links", body.links)}));
  return AddOfTask(draft, body);
}

Result<void> ReadKsymbol(RecordDraft& draft) {
  KsymbolRecord body{.kind = KsymbolRecord::kBpf};
  bool unregister = false;
  PERFRIG_TRY(draft.Read({Required("name", draft.Text(body.name)), Required("start", body.start),
                          Required("size", body.size), Optional("unregister", unregister),
                          Optional("kind", Word(body.kind, {"unknown", "bpf", "out_of_line"}))}));
  if (unregister) body.flags = KsymbolRecord::kUnregister;
  return draft.Add(body, CpuMode::kKernel);
}

Result<void> ReadBpfEvent(RecordDraft& draft) {
  constexpr size_t kTagSize = 8;
  BpfEventRecord body{.tag = draft.machine.Keep(std::vector<std::byte>(kTagSize))};
  PERFRIG_TRY(draft.Read({Required("kind", Word(body.kind, {"unknown", "load", "unload"})),
                          Required("program", body.program_id), Optional("flags", body.flags)}));
  return draft.Add(body, CpuMode::kKernel);
}

Result<void> ReadCgroup(RecordDraft& draft) {
  CgroupRecord body;
  PERFRIG_TRY(draft.Read({Required("cgroup", body.id), Required("path", draft.Text(body.path))}));
  return draft.Add(body);
}

Result<void> ReadTextPoke(RecordDraft& draft) {
  TextPokeRecord body;
  PERFRIG_TRY(
      draft.Read({Required("addr", body.address), Required("old", draft.Hex(body.old_bytes)),
                  Required("new", draft.Hex(body.new_bytes))}));
  return draft.Add(body, CpuMode::kKernel);
}

Result<void> ReadAuxOutputHwId(RecordDraft& draft) {
  AuxOutputHwIdRecord body;
  PERFRIG_TRY(draft.Read({Required("hardware_id", body.hardware_id)}));
  return draft.Add(body);
}

Result<void> ReadCallchainDeferred(RecordDraft& draft) {
  CallchainDeferredRecord body;
  PERFRIG_TRY(draft.Read(
      {Required("cookie", body.cookie), Required("callchain", draft.Callchain(body.callchain))}));
  return draft.Add(body);
}

struct RecordKind {
  std::string_view key;
  Result<void> (*read)(RecordDraft&);
};
constexpr RecordKind kRecordKinds[] = {
    {"sample", ReadSample},
    {"mmap", ReadMmap},
    {"mmap2", ReadMmap2},
    {"comm", ReadComm},
    {"fork", ReadTask<ForkRecord>},
    {"exit", ReadTask<ExitRecord>},
    {"lost", ReadLost},
    {"lost_samples", ReadLostSamples},
    {"throttle", ReadThrottling<ThrottleRecord>},
    {"unthrottle", ReadThrottling<UnthrottleRecord>},
    {"read", ReadRead},
    {"aux", ReadAux},
    {"itrace_start", ReadItraceStart},
    {"switch", ReadSwitch},
    {"namespaces", ReadNamespaces},
    {"ksymbol", ReadKsymbol},
    {"bpf_event", ReadBpfEvent},
    {"cgroup", ReadCgroup},
    {"text_poke", ReadTextPoke},
    {"aux_output_hw_id", ReadAuxOutputHwId},
    {"callchain_deferred", ReadCallchainDeferred},
};

Result<void> ReadOneRecord(const YamlNode& node, FakeMachine& machine) {
  const std::vector<YamlEntry> entries = PERFRIG_TRY(node.Entries());
  if (entries.size() != 1) return node.Fail("expected one record, such as 'sample: {...}'");
  const YamlEntry& entry = entries[0];
  std::vector<std::string> keys;
  for (const RecordKind& kind : kRecordKinds) {
    RecordDraft draft(entry.value, machine);
    if (kind.key == entry.name) return kind.read(draft);
    keys.emplace_back(kind.key);
  }
  for (std::string& key : ToolRecordKeys()) keys.push_back(std::move(key));
  PERFRIG_TRY(entry.key.OneOf("record", keys));
  return ReadToolRecord(entry, machine);
}

}  // namespace

Result<void> ReadRecords(const YamlNode& node, FakeMachine& machine) {
  for (const YamlNode& item : PERFRIG_TRY(node.List())) {
    // A list in the list is an alias of records that several cases share.
    PERFRIG_TRY(item.IsList() ? ReadRecords(item, machine) : ReadOneRecord(item, machine));
  }
  return {};
}

}  // namespace perfrig
