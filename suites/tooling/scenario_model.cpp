// The right answer, from a model too plain to be wrong: an address belongs to the last map that
// was put over it. It shares nothing with core.
#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "suites/tooling/scenario.h"

namespace perfrig {
namespace {

using Kind = ScenarioStep::Kind;

constexpr size_t kRecordsInRound = 16;

struct Place {
  std::string dso = "[unknown]";
  std::string symbol = "[unknown]";
};

class Model {
 public:
  explicit Model(const std::vector<FakeObject>& objects) : objects_(objects) {}

  // The step's record, as "KIND: {KEYS" without the common keys. Empty if it is impossible.
  std::string Take(const ScenarioStep& step) {
    const int process = ProcessOfTask(step.task);
    const std::string ids = fmt::format("pid: {}, tid: {}", process, step.task);
    if (step.kind == Kind::kStart ? maps_.contains(process) : !names_.contains(step.task))
      return "";
    switch (step.kind) {
      case Kind::kStart:
        maps_[process];
        [[fallthrough]];
      case Kind::kRename:
        names_[step.task] = step.name;
        return fmt::format("comm: {{{}, name: {}", ids, step.name);
      case Kind::kFork:
      case Kind::kClone:
        return Fork(step);
      case Kind::kMap:
        maps_[process].push_back(step);
        return fmt::format("{}: {{{}, start: {:#x}, size: {:#x}, offset: {:#x}, file: {}",
                           step.cpu % 2 ? "mmap" : "mmap2", ids, step.start, step.size, step.offset,
                           step.name);
      case Kind::kExit:
        if (step.task == process && HasOtherThreads(process)) return "";
        names_.erase(step.task);
        return "exit: {" + ids;
      case Kind::kSample:
        Count(step);
        return fmt::format("sample: {{{}, period: {}, callchain: [{}]", ids, step.period,
                           absl::StrJoin(step.stack, ", ", [](std::string* out, uint64_t address) {
                             *out += fmt::format("{:#x}", address);
                           }));
    }
    return "";
  }

  std::string Expectations(bool children) const {
    std::string text = fmt::format(
        "      - samples:\n{}"
        "      - run: report --stdio --{}children -g none -n --show-total-period --sort comm,dso\n"
        "        any_order: true\n"
        "        output: |\n",
        rows_, children ? "" : "no-");
    const auto share = [&](uint64_t period) {
      return fmt::format("{:.2f}% ", 100.0 * period / total_);
    };
    for (const auto& [key, sums] : entries_) {
      if (!children && sums.samples == 0) continue;
      text += fmt::format("          {}{}{} {} {}\n", children ? share(sums.children) : "",
                          share(sums.self), sums.samples, sums.self, key);
    }
    return text;
  }

 private:
  struct Sums {
    uint64_t children = 0;
    uint64_t self = 0;
    uint64_t samples = 0;
  };

  bool HasOtherThreads(int process) const {
    const auto next = names_.upper_bound(process);
    return next != names_.end() && ProcessOfTask(next->first) == process;
  }

  std::string Fork(const ScenarioStep& step) {
    if (names_.contains(step.child)) return "";
    const int parent = ProcessOfTask(step.task);
    names_[step.child] = names_[step.task];
    maps_[ProcessOfTask(step.child)] = maps_[parent];
    return fmt::format("fork: {{pid: {}, tid: {}, ppid: {}, ptid: {}", ProcessOfTask(step.child),
                       step.child, parent, step.task);
  }

  Place Resolve(int process, uint64_t address) const {
    Place place;
    for (const ScenarioStep& map : maps_.at(process)) {
      if (address - map.start >= map.size) continue;
      place = {map.name};
      const uint64_t offset = address - map.start + map.offset;
      for (const auto& symbol : std::ranges::find(objects_, map.name, &FakeObject::name)->symbols) {
        if (offset - Raw(symbol.address) < symbol.size) place.symbol = symbol.name;
      }
    }
    return place;
  }

  void Count(const ScenarioStep& step) {
    const int process = ProcessOfTask(step.task);
    const std::string& comm = names_[step.task];
    std::vector<std::string> frames;
    std::set<std::string> files;
    for (const uint64_t address : step.stack) {
      const Place place = Resolve(process, address);
      frames.push_back('"' + place.symbol + '"');
      if (files.insert(place.dso).second) entries_[comm + ' ' + place.dso].children += step.period;
    }
    const std::string dso = Resolve(process, step.stack[0]).dso;
    Sums& own = entries_[comm + ' ' + dso];
    own.self += step.period;
    ++own.samples;
    total_ += step.period;
    rows_ += fmt::format(
        "          - {{comm: {}, tid: {}, cpu: {}, time: {}, period: {}, dso: \"{}\", callchain: "
        "[{}]}}\n",
        comm, step.task, step.cpu, step.time, step.period, dso, absl::StrJoin(frames, ", "));
  }

  const std::vector<FakeObject>& objects_;
  std::map<int, std::string> names_;               // Of the tasks that live.
  std::map<int, std::vector<ScenarioStep>> maps_;  // Of each process that ever lived.
  std::string rows_;
  std::map<std::string, Sums> entries_;
  uint64_t total_ = 0;
};

std::string ObjectYaml(const FakeObject& object) {
  std::string text = fmt::format("  {}:\n    symbols:\n", object.name);
  for (const FakeSymbol& symbol : object.symbols) {
    text += fmt::format("      - {{name: {}, at: {:#x}, size: {:#x}}}\n", symbol.name,
                        symbol.address, symbol.size);
  }
  return text;
}

}  // namespace

std::string Scenario::ToYaml(std::string_view form) const {
  Model model(objects);
  std::string records;
  std::multimap<int, std::string> round;
  const auto finish_round = [&] {
    for (const auto& record : std::exchange(round, {})) records += record.second;
    records += "      - finished_round:\n";
  };
  for (const ScenarioStep& step : steps) {
    const std::string record = model.Take(step);
    if (record.empty()) continue;
    round.emplace(step.cpu,
                  fmt::format("      - {}, cpu: {}, time: {}}}\n", record, step.cpu, step.time));
    if (round.size() == kRecordsInRound) finish_round();
  }
  finish_round();

  std::string used;
  for (const FakeObject& object : objects) {
    if (records.find("file: " + object.name) != std::string::npos) used += ObjectYaml(object);
  }
  const bool children = !form.ends_with("pipe");  // perf never adds them up from a pipe.
  return fmt::format(
      "suite: generated\nforms: {}\n{}cases:\n  - name: seed_{}\n    records:\n{}    expect:\n{}",
      form, used.empty() ? "" : "objects:\n" + used, seed, records, model.Expectations(children));
}

}  // namespace perfrig
