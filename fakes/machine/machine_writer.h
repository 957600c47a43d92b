// Writes a fake machine to disk, where any perf can read it:
//
//   perf script -i FOLDER/perf.data --symfs FOLDER --kallsyms FOLDER/kallsyms
#pragma once

#include "fakes/machine/fake_machine.h"
#include "harness/core/perfdata/metadata.h"

namespace perfrig {

inline constexpr std::string_view kRecordingName = "perf.data";
inline constexpr std::string_view kKallsymsName = "kallsyms";

// One of the equivalent ways to store a history.
struct RecordingForm {
  std::string_view name = "file";
  Container container = Container::kFile;
  bool swapped = false;  // In the byte order that is not this host's.
  bool compressed = false;
};

inline constexpr auto kRecordingForms = std::to_array<RecordingForm>({
    {},
    {"pipe", Container::kPipe},
    {"directory", Container::kDirectory},
    {.name = "swapped", .swapped = true},
    {.name = "swapped_pipe", .container = Container::kPipe, .swapped = true},
    {.name = "zstd", .compressed = true},
    {.name = "zstd_pipe", .container = Container::kPipe, .compressed = true},
});

std::vector<std::string> RecordingFormNames();

// The history alone, through the production writer. A directory has a file for each CPU.
Result<void> WriteRecording(const FakeMachine& machine, const std::string& path,
                            const RecordingForm& form = {});

// The paths under a folder that WriteMachine() writes.
std::vector<std::string> MachineFiles(const FakeMachine& machine);

// The recording, the kallsyms, and each ELF file and other file at its path under `folder`.
Result<void> WriteMachine(const FakeMachine& machine, const std::string& folder,
                          const RecordingForm& form = {});

}  // namespace perfrig
