#include "harness/core/events/tracepoints.h"

#include "harness/core/base/text.h"
#include "harness/core/base/text_pieces.h"

namespace perfrig {
namespace {

// The folders in `folder`, as far as their names tell: tracefs keeps control files beside them.
std::vector<std::string> Subfolders(const SystemFiles& files, const std::string& folder) {
  auto names = files.ListFolder(folder).value_or(std::vector<std::string>());
  std::erase_if(names, [](const std::string& name) {
    return name == "enable" || name == "filter" || name == "header_page" || name == "header_event";
  });
  return names;
}

std::vector<std::string> Matching(std::vector<std::string> names, std::string_view pattern) {
  const std::string glob(pattern);
  std::erase_if(names, [&](const std::string& name) { return !MatchesGlob(glob, name); });
  return names;
}

}  // namespace

Result<std::string> FindTracefs(const SystemFiles& files) {
  const std::string usual = "/sys/kernel/tracing";
  const std::string under_debugfs = "/sys/kernel/debug/tracing";
  const auto listed = files.ListFolder(usual + "/events");
  if (listed) return usual;
  if (files.ListFolder(under_debugfs + "/events")) return under_debugfs;
  const int error_number = listed.error().error_number;
  return Failure(Error{
      .message = error_number == EACCES
                     ? fmt::format("this user may not read tracefs at {}", usual)
                     : fmt::format("tracefs is not mounted (mount -t tracefs nodev {})", usual),
      .error_number = error_number});
}

Result<std::vector<Tracepoint>> FindTracepoints(const SystemFiles& files, std::string_view system,
                                                std::string_view name) {
  const std::string root = PERFRIG_TRY(FindTracefs(files)) + "/events";
  const std::vector<std::string> all_systems = Subfolders(files, root);
  const std::vector<std::string> systems = Matching(all_systems, system);
  if (systems.empty()) {
    return Fail("{}", UnknownWordMessage("tracepoint system", system, all_systems));
  }
  std::vector<Tracepoint> found;
  std::vector<std::string> others;
  for (const std::string& folder : systems) {
    const std::vector<std::string> names = Subfolders(files, fmt::format("{}/{}", root, folder));
    others.insert(others.end(), names.begin(), names.end());
    for (const std::string& match : Matching(names, name)) {
      const auto text = files.ReadFile(fmt::format("{}/{}/{}/id", root, folder, match));
      // Some of ftrace's own events have no id, since perf_event cannot use them.
      if (!text && text.error().error_number == ENOENT) continue;
      const auto id = ParseUnsigned(Trimmed(PERFRIG_TRY(text)));
      if (id) found.push_back({fmt::format("{}:{}", folder, match), *id});
    }
  }
  if (found.empty()) return Fail("{}", UnknownWordMessage("tracepoint", name, others));
  return found;
}

}  // namespace perfrig
