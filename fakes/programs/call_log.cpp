#include "fakes/programs/call_log.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include <cstring>

#include "fakes/programs/injection.h"
#include "harness/core/events/attr_text.h"

namespace perfrig {
namespace {

std::string ReadingText(const CounterReading& reading) {
  std::string values;
  for (const CounterValue& counter : reading.values) {
    values += fmt::format("{}{}", values.empty() ? "" : ",", counter.value);
  }
  return fmt::format("value={} enabled={} running={}", values, reading.time_enabled,
                     reading.time_running);
}

}  // namespace

std::string LoggedCall::ToString() const {
  std::string line = fmt::format("{} {}", caller, CallName(call));
  if (event != 0) line += fmt::format(" event={}", event);
  if (call == preload::Call::kOpen) {
    line += fmt::format(" tid={} cpu={} group={} flags={:#x} {}", tid, cpu, group, flags.bits(),
                        AttrText(attr));
  }
  if (!detail.empty()) line += ' ' + detail;
  if (reading) line += ' ' + ReadingText(*reading);
  if (result) return fmt::format("{} -> ok", line);
  const char* name = strerrorname_np(result.error().error_number);
  return fmt::format("{} -> {} ({})", line, name != nullptr ? name : "?", result.error().message);
}

std::string IoctlName(uint64_t request) {
  constexpr std::string_view kNames[] = {
      "ENABLE",     "DISABLE", "REFRESH", "RESET",        "PERIOD",    "SET_OUTPUT",
      "SET_FILTER", "ID",      "SET_BPF", "PAUSE_OUTPUT", "QUERY_BPF", "MODIFY_ATTRIBUTES"};
  const bool known = _IOC_TYPE(request) == _IOC_TYPE(PERF_EVENT_IOC_ENABLE) &&
                     _IOC_NR(request) < std::size(kNames);
  return known ? std::string(kNames[_IOC_NR(request)]) : fmt::format("{:#x}", request);
}

}  // namespace perfrig
