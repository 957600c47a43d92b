// One entry of a `records` list, while it is being read.
#pragma once

#include "harness/subjects/tool_fixtures/machine_parts.h"

namespace perfrig {

// A kernel's record. It has keys of its own kind, and those that every record has.
class RecordDraft {
 public:
  RecordDraft(const YamlNode& node, FakeMachine& machine) : node(node), machine(machine) {}

  // The common keys are read first, so that readers in `own` may rely on them.
  Result<void> Read(std::vector<YamlField> own);
  Result<void> RequirePid() const;
  // Adds the record to the machine, as many times as it is repeated.
  Result<void> Add(RecordBody body, CpuMode usual_mode = CpuMode::kUser);

  // A field whose presence sets a misc bit.
  YamlField Flag(std::string_view key, MiscBit bit);
  // Its text or bytes last as long as the machine.
  YamlReader Text(std::string_view& into);
  YamlReader Hex(Blob& into, size_t most = SIZE_MAX);
  YamlReader Numbers(Words& into);
  // A list of addresses and contexts. If it starts with no context, one precedes each change of
  // address space.
  YamlReader Callchain(Words& into);
  // Counters take their ids from the record's event and those after it, unless they give one.
  YamlReader Reading(CounterReading& into);

  const YamlNode& node;
  FakeMachine& machine;
  SampleId id;
  size_t event = 0;
  Flags<MiscBit> misc;
  SampleType uses;

 private:
  std::optional<CpuMode> mode_;
  uint32_t repeat_ = 1;
};

Result<void> ReadSample(RecordDraft& draft);

// The records that recording tools add, by their key.
std::vector<std::string> ToolRecordKeys();
Result<void> ReadToolRecord(const YamlEntry& entry, FakeMachine& machine);

}  // namespace perfrig
