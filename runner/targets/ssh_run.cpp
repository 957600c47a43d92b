#include "runner/targets/ssh_run.h"

#include "harness/core/base/subprocess.h"
#include "harness/core/base/text.h"
#include "runner/results/printable.h"
#include "runner/targets/agent_program.h"
#include "runner/targets/agent_request.h"
#include "runner/targets/deliver.h"
#include "runner/targets/line_reader.h"
#include "runner/targets/unnamed_file.h"

namespace perfrig {
namespace {

// The agent speaks every second.
constexpr double kPatienceSeconds = 60;

constexpr std::string_view kMachineMark = "perfrig-machine ";
constexpr std::string_view kReadyMark = "perfrig-ready";

// On one line and without '!', so that csh and fish pass it on too. The request is sent only after
// the second mark, since head may read ahead.
constexpr const char* kScript =
    R"sh(d=$(mktemp -d) || exit; trap "rm -rf \"\$d\"" EXIT; trap exit HUP INT TERM PIPE; )sh"
    R"sh(echo "perfrig-machine $(uname -m)"; read size && head -c "$size" >"$d/perfrig" && )sh"
    R"sh(chmod 700 "$d/perfrig" && echo perfrig-ready && TMPDIR="$d" "$d/perfrig" agent)sh";

// Skips what the login shell prints of its own, and returns the rest of the mark's line.
Result<std::string> AwaitMark(LineReader& lines, std::string_view mark) {
  while (true) {
    // No limit: the user may be typing a password, or the link may be slow.
    const std::string line = PERFRIG_TRY(lines.Next(LineReader::kForever));
    if (const size_t at = line.find(mark); at != line.npos) return line.substr(at + mark.size());
  }
}

Result<void> Converse(int to_host, LineReader lines, const Plan& plan, RunObserver& observer) {
  const MappedFile program = PERFRIG_TRY(AgentProgram(PERFRIG_TRY(AwaitMark(lines, kMachineMark))));
  PERFRIG_TRY(WriteAll(to_host, fmt::format("{}\n", program.bytes().size())));
  PERFRIG_TRY(WriteAll(to_host, program.bytes()));
  PERFRIG_TRY(AwaitMark(lines, kReadyMark));
  PERFRIG_TRY(WriteAll(to_host, AgentRequest::For(plan).ToJsonLine()));
  while (true) {
    const std::string line = PERFRIG_TRY(lines.Next(kPatienceSeconds, [&] { observer.OnIdle(); }));
    RunEvent event = PERFRIG_TRY(ParseEvent(line));
    const std::optional<std::string> end = event.end;
    Deliver(std::move(event), observer);
    if (!end) continue;
    // The stream ends when the far side has cleaned up.
    std::ignore = lines.Next(kPatienceSeconds);
    return end->empty() ? Result<void>() : Fail("{}", *end);
  }
}

}  // namespace

Result<void> RunOverSsh(const std::string& host, const Plan& plan, RunObserver& observer) {
  const UnnamedFile messages = PERFRIG_TRY(UnnamedFile::Create());
  Pipe to_host = PERFRIG_TRY(Pipe::Create());
  Pipe from_host = PERFRIG_TRY(Pipe::Create());
  const Subprocess ssh = PERFRIG_TRY(
      Subprocess::Start({{"ssh", "-T", "--", host, ShellQuote({"sh", "-c", kScript})}},
                        {to_host.read_end.get(), from_host.write_end.get(), messages.fd()}));
  to_host.read_end.Close();
  from_host.write_end.Close();
  const Result<void> outcome =
      Converse(to_host.write_end.get(), LineReader(from_host.read_end.get()), plan, observer);
  if (outcome || outcome.error().error_number == EINTR) return outcome;
  const std::string said = OneLine(messages.Text());
  const bool closed = outcome.error().error_number == EPIPE;
  return Fail("{}: {}{}{}", host, closed ? "the connection failed" : outcome.error().message,
              said.empty() ? "" : ": ", said);
}

}  // namespace perfrig
