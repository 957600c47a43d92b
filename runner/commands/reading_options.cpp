#include "runner/commands/reading_options.h"

#include <absl/strings/numbers.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "harness/core/events/cpu_list.h"
#include "harness/core/events/list_text.h"

namespace perfrig {
namespace {

OptionHandler AddNames(SampleFilter::Names& names) {
  return [&names](const std::string& list) -> Result<void> {
    for (const std::string_view name : SplitList(list)) {
      if (name.starts_with("file://")) return Fail("lists in files are not supported");
      if (!name.empty()) names.emplace(name);
    }
    return {};
  };
}

template <typename Id>
OptionHandler AddIds(std::set<Id>& ids) {
  return [&ids](const std::string& list) -> Result<void> {
    for (const std::string_view word : SplitList(list)) {
      if (word.empty()) continue;
      int32_t number = 0;
      if (!absl::SimpleAtoi(std::string(word), &number))
        return Fail("expected a number, found '{}'", word);
      ids.insert(Id{number});
    }
    return {};
  };
}

OptionHandler AddCpus(std::set<Cpu>& cpus) {
  return [&cpus](const std::string& list) -> Result<void> {
    for (const Cpu cpu : PERFRIG_TRY(ParseCpuList(list))) cpus.insert(cpu);
    return {};
  };
}

OptionHandler SetTimes(SampleFilter& filter) {
  return [&filter](const std::string& text) -> Result<void> {
    filter.times = PERFRIG_TRY(ParseTimeRanges(text));
    filter.times_text = text;
    return {};
  };
}

std::string DefaultBuildIdCache() {
  if (const char* folder = std::getenv("PERF_BUILDID_DIR")) return folder;
  const char* home = std::getenv("HOME");
  return home ? std::string(home) + "/.debug" : "";
}

bool InputIsPiped() {
  struct stat status {};
  return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
}

}  // namespace

std::vector<Option> ReadingOptions(ReplayOptions& replay, StackOptions& stacks, bool& is_implied) {
  SymbolOptions& symbols = replay.symbols;
  SampleFilter& filter = replay.filter;
  symbols.build_id_cache = DefaultBuildIdCache();
  if (InputIsPiped()) replay.input = "-";
  return {
      {"-i,--input", &replay.input,
       "The recording, or - for standard input (default: a pipe on standard input, or perf.data)",
       "FILE"},
      {"--symfs", &symbols.symfs, "Look for binaries and debug files under this folder", "DIR"},
      {"--kallsyms", &symbols.kallsyms, "The recorded kernel's symbols", "FILE"},
      {"-k,--vmlinux", &symbols.vmlinux, "The recorded kernel's image", "FILE"},
      {"--demangle,!--no-demangle", &symbols.demangle, "Demangle C++ and Rust names (default)"},
      {"--inline,!--no-inline", &stacks.inlines, "Show inlined calls in DWARF stacks (default)"},
      {"--max-stack", &stacks.max_stack, "The most frames of a stack (default: 127)", "N"},
      {"--pid", AddIds(filter.pids), "Only these processes", "PID,..."},
      {"--tid", AddIds(filter.tids), "Only these threads", "TID,..."},
      {"-c,--comms", AddNames(filter.comms), "Only threads with these names", "NAME,..."},
      {"-d,--dsos", AddNames(filter.dsos), "Only samples in these objects", "NAME,..."},
      {"-S,--symbols", AddNames(filter.symbols), "Only samples in these functions", "NAME,..."},
      {"-C,--cpu", AddCpus(filter.cpus), "Only these CPUs, such as 0-3,8", "LIST"},
      {"--time", SetTimes(filter), "Only this span, in seconds", "START,STOP"},
      {"-f,--force", &is_implied, "Read a file whoever owns it (always so)"},
  };
}

}  // namespace perfrig
