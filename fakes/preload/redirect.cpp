// Which of the host's files the mock stands in for.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "fakes/preload/client.h"
#include "fakes/preload/exchange.h"

namespace perfrig::preload {
namespace {

// Whatever the mock lacks under these does not exist, as the host's PMUs must not show through.
constexpr std::string_view kReplaced[] = {"/sys/bus/event_source",
                                          "/sys/devices/cpu",
                                          "/sys/devices/armv8",
                                          "/sys/devices/software",
                                          "/sys/devices/breakpoint",
                                          "/sys/devices/system/cpu",
                                          "/sys/devices/system/node",
                                          "/proc/sys/kernel/perf_event_",
                                          "/proc/sys/kernel/nmi_watchdog",
                                          "/proc/sys/kernel/kptr_restrict",
                                          "/proc/kallsyms",
                                          "/proc/modules",
                                          "/proc/kcore",
                                          "/sys/kernel/notes",
                                          "/sys/kernel/tracing"};

// The list of processes, and those whose pids are too high to be the host's.
bool IsOfModelsProcesses(const char* path) {
  constexpr long kHostPids = 1 << 22;
  constexpr std::string_view kProc = "/proc/";
  return strcmp(path, "/proc") == 0 || (strncmp(path, kProc.data(), kProc.size()) == 0 &&
                                        strtol(path + kProc.size(), nullptr, 10) >= kHostPids);
}

}  // namespace

const char* Redirect(const char* path, PathBuffer& buffer) {
  if (path == nullptr || path[0] != '/' || *RootFolder() == '\0') return path;
  const auto covers = [&](std::string_view prefix) {
    return strncmp(path, prefix.data(), prefix.size()) == 0;
  };
  if (std::none_of(std::begin(kReplaced), std::end(kReplaced), covers) &&
      !IsOfModelsProcesses(path))
    return path;
  const size_t size = snprintf(buffer.data(), buffer.size(), "%s%s", RootFolder(), path);
  return size < buffer.size() ? buffer.data() : path;
}

}  // namespace perfrig::preload
