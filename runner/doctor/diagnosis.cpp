#include "runner/doctor/diagnosis.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <set>

#include "harness/suite/google_test_driver.h"
#include "runner/results/json_fields.h"
#include "runner/results/results_json.h"
#include "runner/schedule/capability_probes.h"

namespace perfrig {

void Describe(auto& io, HostProblem& problem) {
  io("problem", problem.name);
  io.Derived("state", problem.broken ? "broken" : "absent");
  io("cause", problem.cause);
  io("remedy", problem.remedy);
  io("capabilities", problem.capabilities);
  io("cases", problem.cases);
}

namespace {

class Silence final : public RunObserver {
  void OnEnvironment(const Environment& /*environment*/) override {}
  void OnStart(const std::string& /*id*/) override {}
  void OnResult(CaseResult /*result*/) override {}
};

void AddOnce(std::vector<std::string>& names, const std::string& name) {
  if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
}

// Counts one case against each of its problems.
void AddCase(const std::vector<Lack>& lacks, std::map<std::string, HostProblem>& problems) {
  std::set<std::string> counted;
  for (const Lack& lack : lacks) {
    const Availability& found = lack.availability;
    const std::string& name = found.problem.empty() ? lack.capabilities.front() : found.problem;
    HostProblem& problem = problems
                               .try_emplace(name, HostProblem{name, false, found.obstacle.cause,
                                                              found.obstacle.remedy})
                               .first->second;
    problem.broken |= found.state == Availability::State::kBroken;
    for (const std::string& capability : lack.capabilities)
      AddOnce(problem.capabilities, capability);
    if (counted.insert(name).second) ++problem.cases;
  }
}

// Indented, and broken at blanks to fit a terminal.
std::string Paragraph(std::string_view label, std::string_view text) {
  constexpr size_t kWidth = 84;
  std::string lines;
  while (!text.empty()) {
    const size_t blank = text.size() <= kWidth ? std::string_view::npos : text.rfind(' ', kWidth);
    const std::string_view line = text.substr(0, blank);
    lines += fmt::format("  {:<8}{}\n", lines.empty() ? label : "", line);
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return lines;
}

}  // namespace

Result<Diagnosis> Diagnosis::Of(Plan plan) {
  Diagnosis diagnosis{.cases = plan.cases.size()};
  Environment environment = Environment::OfThisMachine();
  plan.options.jobs = environment.cpus;
  PrepareGoogleTest();
  CapabilityProbes probes(plan.catalog, plan.options);
  Silence observer;
  PERFRIG_TRY(probes.Probe(plan.cases, observer));
  environment.platform.perf_version = probes.perf_version();
  diagnosis.present = probes.Present();

  std::map<std::string, HostProblem> problems;
  for (const Case* entry : plan.cases) {
    const std::vector<Lack> lacks = probes.LacksOf(*entry);
    if (entry->subject != kMock && !diagnosis.environment) diagnosis.environment = environment;
    if (lacks.empty()) ++diagnosis.runnable;
    AddCase(lacks, problems);
  }
  for (auto& [name, problem] : problems) diagnosis.problems.push_back(std::move(problem));
  std::stable_sort(diagnosis.problems.begin(), diagnosis.problems.end(), [](auto& a, auto& b) {
    return std::pair(a.broken, a.cases) > std::pair(b.broken, b.cases);
  });
  return diagnosis;
}

bool Diagnosis::any_broken() const { return !problems.empty() && problems.front().broken; }

std::string Diagnosis::ToText() const {
  std::string text;
  for (const auto& [label, fact] : environment.value_or(Environment()).Facts()) {
    if (label != "seed") text += fmt::format("{:<14}{}\n", label, fact);
  }
  text += fmt::format("\n{} of {} cases have all that they need.\n", runnable, cases);
  text += Paragraph("present", absl::StrJoin(present, " "));
  for (const HostProblem& problem : problems) {
    text += fmt::format("\n{}: {} case{} will {}\n", problem.name, problem.cases,
                        problem.cases == 1 ? "" : "s", problem.broken ? "FAIL" : "skip");
    text += Paragraph("cause", problem.cause) + Paragraph("remedy", problem.remedy) +
            Paragraph("lacks", absl::StrJoin(problem.capabilities, " "));
  }
  return text;
}

std::string Diagnosis::ToJson() const {
  const Json json = {
      {"schema", 1},        {"environment", Json::parse(ToJsonLine({environment}))["environment"]},
      {"cases", cases},     {"runnable", runnable},
      {"present", present}, {"problems", JsonWriter::From(problems)}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace perfrig
