#include "runner/reports/junit.h"

#include <map>
#include <pugixml.hpp>
#include <sstream>

#include "runner/reports/result_text.h"
#include "runner/results/printable.h"

namespace perfrig {
namespace {

void Set(pugi::xml_node node, const char* name, std::string_view text) {
  node.append_attribute(name) = OneLine(text).c_str();
}

std::string Seconds(double seconds) { return fmt::format("{:.3f}", seconds); }

// Null for a plain pass.
const char* ElementFor(Status status) {
  if (status == Status::kFail) return "failure";
  if (IsFailure(status)) return "error";
  if (status == Status::kSkip || status == Status::kXfail) return "skipped";
  return status == Status::kFlaky ? "flakyFailure" : nullptr;
}

void AddCase(pugi::xml_node suite, const CaseResult& result) {
  pugi::xml_node node = suite.append_child("testcase");
  Set(node, "name", ResultName(result));
  Set(node, "classname", result.suite());
  Set(node, "time", Seconds(result.seconds));
  if (const char* element = ElementFor(result.status)) {
    pugi::xml_node outcome = node.append_child(element);
    Set(outcome, "message", result.reason);
    if (std::string_view(element) != "skipped") Set(outcome, "type", StatusName(result.status));
    if (result.status == Status::kFlaky) outcome = outcome.append_child("stackTrace");
    outcome.text() = FailureDetails(result).c_str();
  } else if (!result.reason.empty()) {
    node.append_child("system-out").text() = Printable(result.reason).c_str();
  }
}

void SetCounts(pugi::xml_node node, const StatusTally& tally, double seconds) {
  node.append_attribute("tests") = tally.total();
  node.append_attribute("failures") = tally.Count(Status::kFail);
  node.append_attribute("errors") = tally.failures() - tally.Count(Status::kFail);
  Set(node, "time", Seconds(seconds));
}

void AddSuite(pugi::xml_node root, std::string_view name,
              const std::vector<const CaseResult*>& results, const Environment& environment) {
  pugi::xml_node suite = root.append_child("testsuite");
  Set(suite, "name", name);
  pugi::xml_node properties = suite.append_child("properties");
  for (const auto& [label, text] : environment.Facts()) {
    const pugi::xml_node property = properties.append_child("property");
    Set(property, "name", label);
    Set(property, "value", text);
  }
  StatusTally tally;
  double seconds = 0;
  for (const CaseResult* result : results) {
    AddCase(suite, *result);
    tally.Add(result->status);
    seconds += result->seconds;
  }
  SetCounts(suite, tally, seconds);
  suite.append_attribute("skipped") = tally.Count(Status::kSkip) + tally.Count(Status::kXfail);
}

}  // namespace

std::string ToJunit(const RunResults& run) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const CaseResult*>> suites;
  for (const CaseResult& result : run.results)
    suites[{result.suite(), result.host}].push_back(&result);
  StatusTally tally = TallyOf(run.results);
  // A reader of this file alone must not take a run without a verdict for a green one.
  const Verdict verdict = Verdict::Of(run);
  const CaseResult no_verdict = {"perfrig.verdict/run", Status::kError, verdict.reason};
  if (verdict.kind == Verdict::Kind::kNone) {
    suites[{no_verdict.suite(), ""}].push_back(&no_verdict);
    tally.Add(no_verdict.status);
  }

  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  Set(root, "name", "perfrig");
  SetCounts(root, tally, run.seconds);
  for (const auto& [key, results] : suites) {
    AddSuite(root, key.first, results, run.EnvironmentOf(*results.front()));
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace perfrig
