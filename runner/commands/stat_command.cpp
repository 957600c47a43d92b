// perfrig stat: counts events, as `perf stat` does.
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <clocale>

#include "runner/measure/observed_run.h"
#include "runner/measure/session_options.h"
#include "runner/measure/stat_text.h"

namespace perfrig {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

// How often to look whether processes that are not our children have ended.
constexpr milliseconds kLivenessInterval{50};

uint64_t Nanoseconds(Clock::duration span) { return std::chrono::nanoseconds(span).count(); }

// Those of all programs that have ended so far.
std::pair<uint64_t, uint64_t> UserAndSystemTime() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  const auto nanoseconds = [](timeval time) {
    return time.tv_sec * 1'000'000'000 + time.tv_usec * 1000;
  };
  return {nanoseconds(usage.ru_utime), nanoseconds(usage.ru_stime)};
}

class StatCommand final : public Command {
 public:
  Usage Describe() override {
    return {"stat",
            "Count events, with the flags and output of perf stat",
            options_.Options({
                {"-d,--detailed", &detailed_, "Add L1 data and last-level cache events"},
                {"-r,--repeat", &repeat_, "Run the program N times, and give means", "N"},
                {"-I,--interval-print", &interval_, "Print the counts every N milliseconds", "N"},
                {"-A,--no-aggr", &per_cpu_, "Give each CPU its own line, with -a or -C"},
                {"--scale,!--no-scale", &scaled_, "Scale multiplexed counts up (the default)"},
                {"-B,--big-num,!--no-big-num", &style_.thousands,
                 "Group digits as the locale does (the default)"},
                {"-x,--field-separator", &style_.separator, "Print fields separated by SEP", "SEP"},
                {"-j,--json,--json-output", &json_, "Print one JSON object for each line"},
                {"-o,--output", &output_path_, "Print to FILE, and not to standard error", "FILE"},
                {"--append", &append_, "Add to that file"},
            }),
            {"perfrig stat -- ls -l", "perfrig stat -e page-faults,task-clock -x, -r 5 -- true",
             "perfrig stat -a -I 1000 -- sleep 5"}};
  }

  Result<ExitCode> Run() override {
    PERFRIG_TRY(CheckOptions());
    groups_ = PERFRIG_TRY(options_.Events(kernel_));
    std::setlocale(LC_NUMERIC, "");
    std::vector<StatRun> runs;
    ExitCode code = ExitCode::kOk;
    // An interrupted run would drag the means down, so it counts only if it is the only one.
    for (bool interrupted = false; !interrupted && runs.size() < repeat_;) {
      StatRun run = PERFRIG_TRY(RunOnce(code, interrupted));
      if (!interrupted || runs.empty()) runs.push_back(std::move(run));
    }
    if (interval_ != 0) return code;
    const bool own_program = !options_.attaches() && !options_.cpu_wide();
    PERFRIG_TRY(Print(StatReport(TableOf(runs), style_, options_.Title(), own_program)));
    return code;
  }

 private:
  Result<void> CheckOptions() {
    PERFRIG_TRY(options_.Check());
    if (json_ && !style_.separator.empty()) return Fail("-x and -j cannot go together");
    if (per_cpu_ && !options_.cpu_wide()) return Fail("-A needs -a or -C");
    if (repeat_ == 0) return Fail("-r: the least is 1");
    if (repeat_ > 1 && options_.program.argv.empty()) return Fail("-r needs a program to repeat");
    if (repeat_ > 1 && interval_ != 0) return Fail("-r and -I cannot go together");
    if (interval_ > INT32_MAX) return Fail("-I: the most is {}", INT32_MAX);
    if (style_.separator == "\\t") style_.separator = "\t";
    if (!style_.separator.empty()) style_.kind = StatStyle::Kind::kSeparated;
    if (json_) style_.kind = StatStyle::Kind::kJson;
    if (options_.events.empty()) {
      options_.events = {options_.cpu_wide() ? "cpu-clock" : "task-clock",
                         "context-switches,cpu-migrations,page-faults",
                         "cycles,instructions,branches,branch-misses"};
    }
    if (detailed_)
      options_.events.push_back("L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses");
    return {};
  }

  // The file is opened once the events are, so that a mistake in them leaves it as it was.
  Result<void> Prepare(Pid program) {
    target_ = PERFRIG_TRY(options_.Resolve(kernel_, program));
    session_.reset();
    session_ = PERFRIG_TRY(CountingSession::Open(kernel_, groups_, target_, !options_.no_inherit));
    if (!output_path_.empty() && output_path_ != "-" && !output_.valid()) {
      output_ = PERFRIG_TRY(
          FileDescriptor::Open(output_path_, O_WRONLY | O_CREAT | (append_ ? O_APPEND : O_TRUNC)));
    }
    if (interval_ != 0) PERFRIG_TRY(Print(IntervalHeading(style_, per_cpu_)));
    start_ = last_taken_ = Clock::now();
    return session_->Start();
  }

  Result<StatRun> RunOnce(ExitCode& code, bool& interrupted) {
    const auto [user_before, system_before] = UserAndSystemTime();
    ObservedRun observed = PERFRIG_TRY(ObservedRun::Start(
        options_.program.argv, STDOUT_FILENO, [this](Pid program) { return Prepare(program); }));
    PERFRIG_TRY(Watch(observed));
    PERFRIG_TRY(session_->Stop());
    StatRun run = PERFRIG_TRY(Take());
    // A failed run is not hidden by a later one that succeeds.
    if (const ExitCode ended = observed.End(); ended != ExitCode::kOk) code = ended;
    interrupted = observed.interrupted();
    const auto [user, system] = UserAndSystemTime();
    run.user_time = user - user_before;
    run.system_time = system - system_before;
    if (interval_ != 0) PERFRIG_TRY(PrintInterval(run));
    return run;
  }

  Result<void> Watch(ObservedRun& observed) {
    const bool waits_for_target = options_.attaches() && options_.program.argv.empty();
    const auto alive = [&](Tid tid) { return IsAlive(kernel_, tid); };
    auto next = interval_ != 0 ? start_ + milliseconds(interval_) : Clock::time_point::max();
    while (!observed.Over()) {
      if (waits_for_target && std::none_of(target_.threads.begin(), target_.threads.end(), alive))
        break;
      if (Clock::now() >= next) {
        PERFRIG_TRY(PrintInterval(PERFRIG_TRY(Take())));
        while (next <= last_taken_) next += milliseconds(interval_);
      }
      const auto longest = waits_for_target ? kLivenessInterval : milliseconds(INT32_MAX);
      const auto left = std::chrono::ceil<milliseconds>(next - Clock::now());
      observed.Sleep(static_cast<int>(std::clamp(left, milliseconds(0), longest).count()));
    }
    return {};
  }

  Result<StatRun> Take() {
    const Clock::time_point since = std::exchange(last_taken_, Clock::now());
    using Rows = CountingSession::Rows;
    return StatRun{PERFRIG_TRY(session_->TakeCounts(per_cpu_ ? Rows::kPerCpu : Rows::kPerEvent)),
                   Nanoseconds(last_taken_ - since)};
  }

  StatTable TableOf(const std::vector<StatRun>& runs) const {
    return StatTable::Of(session_->events(), runs, scaled_);
  }

  Result<void> PrintInterval(const StatRun& run) const {
    return Print(StatLines(TableOf({run}), style_,
                           std::chrono::duration<double>(last_taken_ - start_).count()));
  }

  Result<void> Print(std::string_view text) const {
    if (output_.valid()) return InContext(output_path_, WriteAll(output_.get(), text));
    return WriteAll(output_path_ == "-" ? STDOUT_FILENO : STDERR_FILENO, text);
  }

  SessionOptions options_;
  StatStyle style_;
  bool detailed_ = false;
  bool per_cpu_ = false;
  bool scaled_ = true;
  bool json_ = false;
  bool append_ = false;
  uint64_t repeat_ = 1;
  uint64_t interval_ = 0;
  std::string output_path_;

  Kernel& kernel_ = SessionKernel();
  std::vector<GroupSpec> groups_;
  SessionTarget target_;
  std::optional<CountingSession> session_;
  FileDescriptor output_;
  Clock::time_point start_;
  Clock::time_point last_taken_;
};

}  // namespace

std::unique_ptr<Command> MakeStatCommand() { return std::make_unique<StatCommand>(); }

}  // namespace perfrig
