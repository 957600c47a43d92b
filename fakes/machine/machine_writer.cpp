#include "fakes/machine/machine_writer.h"

#include <filesystem>

#include "fakes/objects/elf_writer.h"
#include "fakes/objects/kallsyms_writer.h"
#include "harness/core/base/files.h"
#include "harness/core/perfdata/writer.h"

namespace perfrig {
namespace {

constexpr ByteOrder kOtherOrder =
    ByteOrder::native == ByteOrder::little ? ByteOrder::big : ByteOrder::little;

WriteOptions OptionsFor(const RecordingForm& form) {
  WriteOptions options;
  if (form.container == Container::kPipe) options.container = Container::kPipe;
  if (form.swapped) options.order = kOtherOrder;
  if (form.compressed) options.compression.emplace();
  return options;
}

// With what every real recording has and perf relies on.
Features FeaturesFor(const FakeMachine& machine, const RecordingForm& form) {
  Features features = machine.features;
  uint32_t cpus = 1;
  for (const FakeRecord& entry : machine.history()) {
    const auto* record = std::get_if<Record>(&entry.content);
    if (record) cpus = std::max<uint32_t>(cpus, Raw(record->sample_id.cpu) + 1U);
  }
  if (!features.cpus) features.cpus = {cpus, cpus};
  // By this feature's bit, perf tells the word size of a swapped header.
  if (form.swapped && !features.hostname) features.hostname = "swapped";
  if (form.container == Container::kDirectory) features.directory_version = 1;
  return features;
}

// Gives `id` to every field that names the record's event and has no value.
Record WithEventId(Record record, EventId id) {
  const auto fill_in = [&](auto& holder) {
    if (holder.id == EventId{}) holder.id = id;
    if (holder.identifier == EventId{}) holder.identifier = holder.id;
    if (holder.stream_id == EventId{}) holder.stream_id = holder.id;
  };
  fill_in(record.sample_id);
  if (auto* sample = std::get_if<Sample>(&record.body)) fill_in(*sample);
  return record;
}

// Rounds order the rings of one file, so a directory has none.
Result<void> WriteToolRecord(const ToolRecord& record, bool directory, Writer& writer) {
  if (!std::holds_alternative<FinishedRoundRecord>(record)) return writer.Write(record);
  return directory ? Result<void>() : writer.FinishRound();
}

}  // namespace

std::vector<std::string> RecordingFormNames() {
  std::vector<std::string> names;
  for (const RecordingForm& form : kRecordingForms) names.emplace_back(form.name);
  return names;
}

Result<void> WriteRecording(const FakeMachine& machine, const std::string& path,
                            const RecordingForm& form) {
  std::error_code absent;
  std::filesystem::remove_all(path, absent);  // An earlier one may be of another form.
  const bool directory = form.container == Container::kDirectory;
  const WriteOptions options = OptionsFor(form);
  Writer writer =
      PERFRIG_TRY(Writer::ToMemory(machine.RecordedEvents(), FeaturesFor(machine, form), options));
  if (directory) PERFRIG_TRY(writer.Write(FinishedInitRecord()));  // It may not be empty.

  std::map<Cpu, ByteWriter> cpu_files;
  for (const FakeRecord& entry : machine.history()) {
    if (const auto* tool_record = std::get_if<ToolRecord>(&entry.content)) {
      PERFRIG_TRY(WriteToolRecord(*tool_record, directory, writer));
      continue;
    }
    for (uint32_t copy = 0; copy < entry.copies; ++copy) {
      const Record record = WithEventId(CopyOf(entry, copy), machine.IdOf(entry.event));
      if (directory) {
        ByteWriter& file = cpu_files.try_emplace(record.sample_id.cpu, options.order).first->second;
        PERFRIG_TRY(EncodeRecord(writer.events()[entry.event].layout, record, file));
      } else {
        PERFRIG_TRY(writer.Write(record, entry.event));
      }
    }
  }
  for (int index = 0; const auto& [cpu, file] : cpu_files) {
    PERFRIG_TRY(WriteFile(fmt::format("{}/data.{}", path, index++), AsText(file.bytes())));
  }
  return WriteFile(directory ? path + "/data" : path, PERFRIG_TRY(writer.Finish()));
}

std::vector<std::string> MachineFiles(const FakeMachine& machine) {
  std::vector<std::string> paths = {std::string(kRecordingName), std::string(kKallsymsName)};
  for (const FakeObject& object : machine.objects()) {
    if (object.IsElf()) paths.push_back(object.path);
  }
  for (const auto& file : machine.files) paths.push_back(file.first);
  return paths;
}

Result<void> WriteMachine(const FakeMachine& machine, const std::string& folder,
                          const RecordingForm& form) {
  const auto inside = [&](std::string_view path) { return fmt::format("{}/{}", folder, path); };
  for (const FakeObject& object : machine.objects()) {
    if (object.IsElf()) PERFRIG_TRY(WriteElf(object, inside(object.path)));
  }
  PERFRIG_TRY(WriteFile(inside(kKallsymsName), KallsymsText(machine.objects())));
  for (const auto& [path, text] : machine.files) PERFRIG_TRY(WriteFile(inside(path), text));
  return WriteRecording(machine, inside(kRecordingName), form);
}

}  // namespace perfrig
