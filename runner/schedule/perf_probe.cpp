#include "runner/schedule/perf_probe.h"

#include <filesystem>

#include "harness/core/base/subprocess.h"
#include "runner/results/printable.h"

namespace perfrig {
namespace {

constexpr std::string_view kBanner = "perf version ";
// Ubuntu's perf is a script, which says this unless the running kernel's tools are installed.
constexpr std::string_view kUbuntuStub = "perf not found for kernel";
constexpr const char* kRemedy =
    "install linux-perf (on Ubuntu, linux-tools-$(uname -r)), or name a perf with --perf";

Availability ProbePerf(CaseContext& context) {
  const std::string& named = context.settings().perf;
  const std::optional<std::string> found = FindProgram(named.empty() ? "perf" : named);
  if (!found && named.empty()) return Availability::Absent("there is no perf on PATH", kRemedy);
  if (!found) return Availability::Broken(named + " is not an executable file");

  const std::string path = std::filesystem::absolute(*found);
  // This is the probe's own process.
  if (const std::string& prefix = context.settings().gcov_prefix; !prefix.empty()) {
    setenv("GCOV_PREFIX", prefix.c_str(), 1);
  }
  const auto output = RunProgram({{path, "--version"}}, {.timeout = std::chrono::seconds(15)});
  if (!output) return Availability::Broken(output.error().ToString());
  if (named.empty() && (output->out + output->err).find(kUbuntuStub) != std::string::npos) {
    return Availability::Absent(path + " is a stub with no perf behind it", kRemedy);
  }
  const std::string line = OneLine(output->out.substr(0, output->out.find('\n')));
  if (!output->status.ok() || !line.starts_with(kBanner)) {
    return Availability::Broken(
        fmt::format("{} is not a working perf: --version gave {} and '{:.80}'", path,
                    output->status.ToString(), line.empty() ? OneLine(output->err) : line));
  }
  context.AddHint(std::string(kPerfPathHint), path);
  context.AddHint(std::string(kPerfVersionHint), line.substr(kBanner.size()));
  return Availability::Present();
}

}  // namespace

CapabilityDefinition PerfCapability() {
  return {
      "perf", "A perf binary runs and gives its version", kPerf, {__FILE__, __LINE__}, ProbePerf};
}

}  // namespace perfrig
