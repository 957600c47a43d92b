#include "runner/results/results_json.h"

#include "harness/core/base/files.h"
#include "runner/results/json_fields.h"

namespace perfrig {

void Describe(auto& io, CaseFailure& failure) {
  io.Optional("file", failure.location.file);
  io.Optional("line", failure.location.line);
  io("message", failure.message);
}

void Describe(auto& io, Hint& hint) {
  io("label", hint.label);
  io("text", hint.text);
}

void Describe(auto& io, Measurement& measurement) {
  io("name", measurement.name);
  io("expected", measurement.expected);
  io("measured", measurement.measured);
  io.Derived("error", (measurement.measured - measurement.expected) / measurement.expected);
}

void Describe(auto& io, CaseResult& result) {
  io("id", result.id);
  io.Derived("subject", result.subject());
  io("status", result.status);
  io.Lenient("reason", result.reason);
  io.Lenient("seconds", result.seconds);
  io.Optional("host", result.host);
  io.Optional("observed", result.observed);
  io.Optional("remedy", result.remedy);
  io.Optional("missing", result.missing);
  io.Optional("runs", result.runs, uint64_t{1});
  io.Optional("failed_runs", result.failed_runs);
  io.Optional("seed", result.seed);
  io.Optional("failures", result.failures);
  io.Optional("hints", result.hints);
  io.Optional("output", result.output);
  io.Optional("measurements", result.measurements);
  io.Optional("exercised", result.exercised);
}

void Describe(auto& io, Environment& environment) {
  io.Lenient("host", environment.host);
  io.Lenient("kernel", environment.platform.kernel);
  io.Lenient("architecture", environment.platform.architecture);
  io.Lenient("cpu", environment.platform.cpu);
  io.Lenient("cpus", environment.cpus);
  io.Lenient("pmus", environment.pmus);
  io.Lenient("perf_version", environment.platform.perf_version);
  io.Lenient("paranoid", environment.paranoid);
  io.Lenient("seed", environment.seed);
}

void Describe(auto& io, Shard& shard) {
  io("index", shard.index);
  io("count", shard.count);
}

void Describe(auto& io, SentFile& file) {
  io("path", file.path);
  DescribeBinary(io, "content", file.content);
}

void Describe(auto& io, RunEvent& event) {
  io.Optional("counts", event.counts);
  io.Optional("environment", event.environment);
  io.Optional("started", event.started);
  io.Optional("failure", event.failure);
  io.Optional("result", event.result);
  io.Optional("end", event.end);
}

// A results file without its results, which are written apart.
struct ResultsHead {
  uint64_t schema = kResultsSchema;
  std::string_view verdict;
  Environment environment;
  RunResults run;
};

void Describe(auto& io, ResultsHead& head) {
  io("schema", head.schema);
  io.Derived("verdict", head.verdict);
  io.Optional("incomplete", head.run.incomplete);
  io.Lenient("seconds", head.run.seconds);
  io.Optional("shard", head.run.shard);
  io.Optional("selection", head.run.selection);
  io("environment", head.environment);
  io.Optional("hosts", head.run.hosts);
}

namespace {

Result<void> CheckIds(RunResults& run) {
  run.Sort();
  const CaseResult* previous = nullptr;
  for (const CaseResult& result : run.results) {
    const size_t dot = result.id.find('.');
    const size_t slash = result.id.rfind('/');
    if (slash == std::string::npos || dot >= slash) {
      return Fail("'{}' is not an id of the form suite.case/subject", result.id);
    }
    if (previous != nullptr && previous->id == result.id && previous->host == result.host) {
      return Fail("'{}' has two results", result.id);
    }
    previous = &result;
  }
  return {};
}

}  // namespace

std::string ToJson(const RunResults& run) {
  constexpr auto kVerdicts = std::to_array<std::string_view>({"pass", "fail", "none"});
  ResultsHead head = {.verdict = kVerdicts[Raw(Verdict::Of(run).kind)],
                      .environment = run.hosts.front(),
                      .run = {run.hosts, run.shard, run.selection, run.incomplete, run.seconds}};
  if (run.hosts.size() == 1) head.run.hosts.clear();
  std::string text = Dump(JsonWriter::From(head));
  text.back() = ',';
  text += "\n\"results\":[";
  for (const CaseResult& result : run.results) {
    text += &result == run.results.data() ? "\n" : ",\n";
    text += Dump(JsonWriter::From(result));
  }
  return text + "\n]}\n";
}

Result<RunResults> ParseResults(std::string_view text) {
  const Json json = PERFRIG_TRY(JsonReader::Parse(text));
  if (!json.is_object() || !json.contains("schema") || !json.contains("results")) {
    return Fail("not a results file of perfrig run --json");
  }
  ResultsHead head;
  PERFRIG_TRY(InContext("schema", JsonReader::Into(json["schema"], head.schema)));
  if (head.schema != kResultsSchema) {
    return Fail("schema {}, but this perfrig reads schema {}", head.schema, kResultsSchema);
  }
  PERFRIG_TRY(JsonReader::Into(json, head));
  RunResults& run = head.run;
  if (run.hosts.size() <= 1) run.hosts = {head.environment};
  if (run.shard)
    PERFRIG_TRY(Shard::Parse(fmt::format("{}/{}", run.shard->index, run.shard->count)));
  PERFRIG_TRY(InContext("results", JsonReader::Into(json["results"], run.results)));
  PERFRIG_TRY(CheckIds(run));
  return std::move(run);
}

Result<RunResults> ReadResults(const std::string& path) {
  return InContext(path, ParseResults(PERFRIG_TRY(ReadFile(path))));
}

std::string ToJsonLine(const RunEvent& event) { return Dump(JsonWriter::From(event)) + '\n'; }

Result<RunEvent> ParseEvent(std::string_view line) { return JsonReader::ParseAs<RunEvent>(line); }

}  // namespace perfrig
