// perfrig record: samples into a perf.data, as `perf record` does.
#include <absl/strings/ascii.h>
#include <unistd.h>

#include <ctime>

#include "harness/core/base/text.h"
#include "harness/core/base/text_pieces.h"
#include "harness/core/record/proc_text.h"
#include "harness/core/record/recording_session.h"
#include "runner/cli/command_line.h"
#include "runner/measure/observed_run.h"
#include "runner/measure/recording_file.h"
#include "runner/measure/session_options.h"

namespace perfrig {
namespace {

constexpr double kMebibyte = 1 << 20;

Result<int32_t> ParseClock(std::string_view name) {
  // By clockid_t.
  const std::vector<std::string> clocks = {
      "realtime", "monotonic", "", "", "monotonic_raw", "", "", "boottime", "", "", "", "tai"};
  const std::string word =
      absl::AsciiStrToLower(std::string(name.substr(name.starts_with("CLOCK_") ? 6 : 0)));
  const auto found = std::find(clocks.begin(), clocks.end(), word == "mono" ? "monotonic" : word);
  if (word.empty() || found == clocks.end())
    return Fail("{}", UnknownWordMessage("clock", name, clocks));
  return found - clocks.begin();
}

// A number of pages, or a size such as 512K or 8M; rounded up to a power of two.
Result<size_t> ParseRingPages(std::string_view text) {
  const size_t unit =
      text.empty() ? std::string_view::npos : std::string_view("BKMG").find(text.back());
  if (unit == std::string_view::npos)
    return std::bit_ceil(PERFRIG_TRY(ParseNumberBetween(text, 1, 1 << 30)));
  text.remove_suffix(1);
  const uint64_t bytes = PERFRIG_TRY(ParseNumberBetween(text, 1, 1 << 30)) << (10 * unit);
  return std::bit_ceil(AlignUp(bytes, PageSize()) / PageSize());
}

// An option whose value `parse` turns into that of `into`.
template <typename T, typename Parser>
OptionHandler Parsed(T& into, Parser parse) {
  return [&into, parse](const std::string& text) -> Result<void> {
    into = PERFRIG_TRY(parse(text));
    return {};
  };
}

Result<uint64_t> ParsePositive(std::string_view text) {
  return ParseNumberBetween(text, 1, INT64_MAX);
}

Result<Compression> ParseCompression(std::string_view level) {
  return Compression{.level = static_cast<int>(PERFRIG_TRY(ParseNumberBetween(level, 1, 22)))};
}

// A flag that adds to each sample.
struct FieldFlag {
  const char* names;
  const char* help;
  SampleType fields;
  bool set = false;
};

class RecordCommand final : public Command {
 public:
  Usage Describe() override {
    SamplingOptions& sampling = recording_.sampling;
    const auto frequency = [this](std::string_view text) -> Result<uint64_t> {
      const auto most = KernelSetting(kernel_, "perf_event_max_sample_rate");
      return text == "max" && most ? *most : ParsePositive(text);
    };
    std::vector<Option> own = {
        {"-o,--output", &path_, "Write to FILE (perf.data), or with - to standard output", "FILE"},
        {"-F,--freq", Parsed(sampling.frequency, frequency),
         "Take N samples a second (4000), or max", "N"},
        {"-c,--count", Parsed(sampling.period, ParsePositive), "Take a sample every N events", "N"},
        {"-g", &frame_pointers_, "Record call graphs, by frame pointers"},
        {"--call-graph", Parsed(sampling.call_graph, ParseCallGraph),
         "Record call graphs: fp[,FRAMES], dwarf[,BYTES] or lbr", "METHOD"},
        {"-b,--branch-any", &any_branch_, "Record the last branches taken"},
        {"-j,--branch-filter", Parsed(sampling.branches, ParseBranchFilter),
         "Record only some branches, such as any_call,u", "FILTER"},
        {"--switch-events", &sampling.context_switches, "Record context switches"},
        {"-k,--clockid", Parsed(sampling.clock, ParseClock),
         "Take times from CLOCK, such as monotonic", "CLOCK"},
        {"-m,--mmap-pages", Parsed(recording_.ring_pages, ParseRingPages),
         "The size of each CPU's ring, in pages or as 8M", "SIZE"},
        {"--overwrite", &sampling.overwrite, "Keep only the newest samples that the rings hold"},
        {"-z", &compress_, "Compress with zstd"},
        {"--compression-level", Parsed(recording_.compression, ParseCompression),
         "Compress at level N, 1 to 22", "N"},
        {"-B,--no-buildid", &no_build_ids_, "Leave out build ids"},
        {"-N,--no-buildid-cache", &accepted_, "Has no effect: no cache is ever written"},
        {"-q,--quiet", &quiet_, "Print no summary"},
    };
    for (FieldFlag& flag : field_flags_) own.push_back({flag.names, &flag.set, flag.help});
    return {"record",
            "Sample into a perf.data, with the flags of perf record",
            options_.Options(std::move(own)),
            {"perfrig record -g -- ls -R /usr/include",
             "perfrig record -e page-faults -c 1 -d -o faults.data -- ls",
             "perfrig record -a -z -- sleep 1"}};
  }

  Result<ExitCode> Run() override {
    PERFRIG_TRY(Settle());
    groups_ = PERFRIG_TRY(options_.Events(kernel_));
    // The program's own output must not land in the recording.
    auto observed =
        ObservedRun::Start(options_.program.argv, path_ == "-" ? STDERR_FILENO : STDOUT_FILENO,
                           [this](Pid program) { return Prepare(program); });
    if (!observed) return Salvaged(observed.error());
    const Result<RecordingSummary> summary = Record(*observed);
    if (!summary) {
      const Failure failure = Salvaged(summary.error());
      observed->End();
      return failure;
    }
    PrintSummary(*summary);
    return observed->End();
  }

 private:
  Result<void> Settle() {
    PERFRIG_TRY(options_.Check());
    SamplingOptions& sampling = recording_.sampling;
    if (sampling.period && sampling.frequency) return Fail("-c and -F cannot go together");
    if (frame_pointers_ && sampling.call_graph.method == CallGraph::Method::kNone) {
      sampling.call_graph.method = CallGraph::Method::kFramePointers;
    }
    if (any_branch_) sampling.branches |= BranchOption::kAny;
    for (const FieldFlag& flag : field_flags_) {
      if (flag.set) sampling.extra_fields |= flag.fields;
    }
    sampling.inherit = !options_.no_inherit;
    if (compress_ && !recording_.compression) recording_.compression = Compression();
    recording_.build_ids = !no_build_ids_;
    recording_.tool_version = fmt::format("perfrig {}", ProgramVersion());
    const std::string words = kernel_.ReadFile("/proc/self/cmdline").value_or("");
    for (std::string_view rest = words; !rest.empty();) {
      recording_.command_line.emplace_back(TakeUntil(rest, '\0'));
    }
    if (path_.empty()) path_ = DefaultRecordingPath();
    return {};
  }

  Result<void> Prepare(Pid program) {
    session_.emplace(PERFRIG_TRY(RecordingSession::Open(
        kernel_, groups_, PERFRIG_TRY(options_.Resolve(kernel_, program)), recording_)));
    file_ = PERFRIG_TRY(RecordingFile::Create(path_));
    PERFRIG_TRY(session_->Start(file_.fd.get(), file_.container));
    for (const std::string& notice : session_->notices()) PrintNotice(notice);
    return {};
  }

  Result<RecordingSummary> Record(ObservedRun& observed) {
    const bool timed_by_program = !options_.program.argv.empty();
    while (!observed.Over() && (timed_by_program || !session_->target_ended())) {
      PERFRIG_TRY(session_->Collect(observed.fd()));
    }
    return session_->Finish();
  }

  Failure Salvaged(const Error& error) {
    if (!file_.fd.valid()) return Failure(error);
    if (file_.container == Container::kPipe) return InContext(path_, error);
    const Result<void> kept = session_->Salvage();
    return Fail("{}: {}\n  {}", path_, error.ToString(),
                kept ? "the file holds what was recorded until then"
                     : "the file is unusable: " + kept.error().ToString());
  }

  void PrintSummary(const RecordingSummary& summary) const {
    if (summary.lost != 0) {
      PrintNotice(fmt::format(
          "the kernel dropped {} records; use a larger -m, or sample less often", summary.lost));
    }
    if (summary.throttles != 0) {
      PrintNotice(fmt::format(
          "the kernel throttled sampling {} times, to kernel.perf_event_max_sample_rate",
          summary.throttles));
    }
    if (quiet_) return;
    const auto megabytes = [](uint64_t bytes) { return static_cast<double>(bytes) / kMebibyte; };
    const std::string original =
        recording_.compression
            ? fmt::format(", compressed (original {:.3f} MB)", megabytes(summary.record_bytes))
            : "";
    std::ignore =
        WriteAll(STDERR_FILENO,
                 fmt::format("[ perfrig record: Woken up {} times to write data ]\n"
                             "[ perfrig record: Captured and wrote {:.3f} MB {} ({} samples){} ]\n",
                             summary.wakeups, megabytes(summary.file_bytes), path_, summary.samples,
                             original));
  }

  SessionOptions options_;
  RecordingOptions recording_;
  std::string path_;
  bool frame_pointers_ = false;
  bool any_branch_ = false;
  bool compress_ = false;
  bool no_build_ids_ = false;
  bool accepted_ = false;
  bool quiet_ = false;
  std::vector<FieldFlag> field_flags_ = {
      {"-d,--data", "Record data addresses and their sources",
       SampleField::kAddr | SampleField::kDataSrc},
      {"-W,--weight", "Record each sample's weight, such as a load's latency",
       SampleField::kWeightStruct},
      {"--phys-data", "Record physical data addresses", SampleField::kPhysAddr},
      {"--data-page-size", "Record the size of the data's page", SampleField::kDataPageSize},
      {"--code-page-size", "Record the size of the code's page", SampleField::kCodePageSize},
      {"--sample-cpu", "Record each sample's CPU", SampleField::kCpu},
      {"-T,--timestamp", "Record each sample's time (the default)", {}},
  };

  Kernel& kernel_ = SessionKernel();
  std::vector<GroupSpec> groups_;
  std::optional<RecordingSession> session_;
  RecordingFile file_;
};

}  // namespace

std::unique_ptr<Command> MakeRecordCommand() { return std::make_unique<RecordCommand>(); }

}  // namespace perfrig
