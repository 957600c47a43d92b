#include "runner/gate/merge.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>

#include "runner/results/results_json.h"

namespace perfrig {
namespace {

// One division of one selection may have been run several times, say on each type of node. Then
// every shard has to be there equally often.
Result<void> CheckShards(const std::vector<NamedRun>& runs) {
  std::map<std::pair<uint64_t, uint64_t>, std::vector<size_t>> divisions;
  for (const auto& [name, run] : runs) {
    if (!run.shard) continue;
    std::vector<size_t>& copies = divisions[{run.shard->count, run.selection}];
    copies.resize(run.shard->count);
    ++copies[run.shard->index - 1];
  }
  for (const auto& [division, copies] : divisions) {
    const size_t most = *std::max_element(copies.begin(), copies.end());
    std::vector<std::string> missing;
    for (size_t i = 0; i < copies.size(); ++i) {
      if (copies[i] < most) missing.push_back(fmt::format("{}/{}", i + 1, copies.size()));
    }
    if (missing.empty()) continue;
    return Fail("missing shard {}{}{}", absl::StrJoin(missing, ", "),
                most > 1 ? fmt::format(" (another is there {} times)", most) : "",
                divisions.size() > 1 ? "; the files come from different selections or builds" : "");
  }
  return {};
}

// A run without cases on perf does not know its version.
bool IsSameMachine(Environment a, Environment b) {
  if (a.platform.perf_version.empty() || b.platform.perf_version.empty()) {
    a.platform.perf_version = b.platform.perf_version;
  }
  return a.platform == b.platform && a.pmus == b.pmus && a.paranoid == b.paranoid &&
         a.seed == b.seed;
}

// Returns the name that the host goes by.
std::string AddHost(std::vector<Environment>& hosts, Environment host) {
  const std::string own_name = host.host.empty() ? "host" : host.host;
  for (int copy = 1;; ++copy) {
    host.host = copy == 1 ? own_name : fmt::format("{}+{}", own_name, copy);
    const auto known = std::find_if(hosts.begin(), hosts.end(), [&](const Environment& other) {
      return other.host == host.host;
    });
    if (known == hosts.end()) return hosts.emplace_back(std::move(host)).host;
    if (!IsSameMachine(*known, host)) continue;
    if (!host.platform.perf_version.empty()) known->platform = host.platform;
    return host.host;
  }
}

}  // namespace

Result<RunResults> Merge(std::vector<NamedRun> runs) {
  PERFRIG_TRY(CheckShards(runs));
  RunResults merged;
  merged.hosts.clear();
  std::map<std::pair<std::string, std::string>, const std::string*> sources;
  for (auto& [name, run] : runs) {
    std::map<const Environment*, std::string> host_names;
    for (const Environment& host : run.hosts) host_names[&host] = AddHost(merged.hosts, host);
    for (CaseResult& result : run.results) {
      result.host = host_names.at(&run.EnvironmentOf(result));
      const auto [first, is_new] = sources.emplace(std::pair(result.id, result.host), &name);
      if (!is_new) {
        return Fail("{} and {} both have {} from {}", *first->second, name, result.id, result.host);
      }
      merged.results.push_back(std::move(result));
    }
    merged.seconds = std::max(merged.seconds, run.seconds);
    if (!run.incomplete.empty()) merged.incomplete = fmt::format("{}: {}", name, run.incomplete);
  }
  if (merged.hosts.size() == 1) {
    for (CaseResult& result : merged.results) result.host.clear();
  }
  merged.Sort();
  return merged;
}

Result<RunResults> MergeFiles(const std::vector<std::string>& paths) {
  std::vector<NamedRun> runs;
  for (const std::string& path : paths) runs.push_back({path, PERFRIG_TRY(ReadResults(path))});
  return Merge(std::move(runs));
}

}  // namespace perfrig
