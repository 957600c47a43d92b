#include "harness/subjects/tool/event_attrs.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "harness/core/base/files.h"
#include "harness/core/base/text.h"
#include "harness/core/events/event_parser.h"
#include "harness/subjects/tool/text_lines.h"

namespace perfrig {
namespace {

class NoSystemFiles : public SystemFiles {
  Result<std::string> ReadFile(const std::string& path) const override {
    return FailErrno(path, ENOENT);
  }
  Result<std::vector<std::string>> ListFolder(const std::string& path) const override {
    return FailErrno(path, ENOENT);
  }
};

// -vv prints an attr as lines of "FIELD VALUE", without the fields that are zero. It prints it
// again for each retry, when the kernel has refused it.
std::vector<Attr> ParseDumpedAttrs(std::string_view dump) {
  std::vector<Attr> attrs;
  for (const std::string& line : NonBlankLines(dump)) {
    if (line == "perf_event_attr:") attrs.emplace_back();
    const std::vector<std::string> words = absl::StrSplit(line, ' ', absl::SkipEmpty());
    if (attrs.empty() || words.size() < 2) continue;
    const uint64_t value = ParseUnsigned(words[1]).value_or(UINT64_MAX);
    if (words[0] == "type") attrs.back().type = static_cast<EventType>(value);
    if (words[0] == "config") attrs.back().config = value;
  }
  attrs.erase(std::unique(attrs.begin(), attrs.end()), attrs.end());
  return attrs;
}

Result<std::vector<Attr>> AskPerf(ToolRig& rig, const std::vector<std::string>& names) {
  PERFRIG_TRY(WriteFile(rig.Path("sys/devices/system/cpu/online"), "0\n"));
  PERFRIG_TRY(WriteFile(rig.Path("sys/bus/event_source/devices/software/type"), "1\n"));
  PERFRIG_TRY(WriteFile(rig.Path("sys/bus/event_source/devices/cpu/type"), "4\n"));
  // stat fails unless the host can count one of the events.
  const std::string events = absl::StrJoin(names, ",") + ",task-clock";
  const ProgramOutput output =
      PERFRIG_TRY(rig.Run(rig.Command({"stat", "-vv", "-e", events, "true"})));
  if (!output.status.ok()) return Fail("stat ended with {}", output.status.ToString());
  std::vector<Attr> attrs = ParseDumpedAttrs(output.err);
  if (!attrs.empty()) attrs.pop_back();
  return attrs;
}

}  // namespace

Result<std::vector<Attr>> AttrsOfNames(ToolRig& rig, const std::vector<std::string>& names) {
  if (rig.context().subject() == kPerf) return AskPerf(rig, names);
  std::vector<Attr> attrs;
  for (const std::string& name : names) {
    const Attr attr = PERFRIG_TRY(ParseEvent(name, NoSystemFiles())).attr;
    attrs.push_back({.type = attr.type, .config = attr.config});
  }
  return attrs;
}

}  // namespace perfrig
