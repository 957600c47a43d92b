#include "harness/subjects/tool/tool_start.h"

namespace perfrig {
namespace {

// What a perf may need in order to start, and what an instrumented one reports through.
constexpr const char* kInheritedVariables[] = {
    "PATH",          "LD_LIBRARY_PATH", "ASAN_OPTIONS",     "LSAN_OPTIONS",
    "UBSAN_OPTIONS", "GCOV_PREFIX",     "GCOV_PREFIX_STRIP"};

}  // namespace

std::vector<std::string> ToolEnvironment(const Settings& settings) {
  std::vector<std::string> environment = {"PERF_CONFIG_NOSYSTEM=1", "LC_ALL=C", "TZ=UTC",
                                          "DEBUGINFOD_URLS="};
  for (const char* name : kInheritedVariables) {
    if (const char* value = getenv(name)) environment.push_back(fmt::format("{}={}", name, value));
  }
  if (!settings.gcov_prefix.empty()) environment.push_back("GCOV_PREFIX=" + settings.gcov_prefix);
  return environment;
}

std::vector<std::unique_ptr<ForkServer>> StartPerfServers(const Settings& settings) {
  // A perf that does not load the server's library after all runs this, which is harmless.
  const Program perf{{settings.perf, "--version"}, ToolEnvironment(settings), "/"};
  std::vector<std::unique_ptr<ForkServer>> servers;
  for (const EventsGoTo events : {EventsGoTo::kHost, EventsGoTo::kMockKernel}) {
    if (auto server = ForkServer::Start(perf, events)) servers.push_back(std::move(*server));
  }
  return servers;
}

}  // namespace perfrig
