#include "runner/targets/agent_request.h"

#include "runner/results/json_fields.h"

namespace perfrig {

void Describe(auto& io, FixtureFile& file) {
  io("path", file.path);
  DescribeBinary(io, "text", file.text);
}

void Describe(auto& io, FatalProbe& probe) {
  io("id", probe.id);
  io("message", probe.message);
}

void Describe(auto& io, AgentRequest& request) {
  PlanOptions& options = request.options;
  io("ids", request.ids);
  io("fixtures", request.fixtures);
  io("seed", options.settings.seed);
  io("perf", options.settings.perf);
  io("adapter", options.settings.adapter);
  io("hardware", options.settings.hardware);
  io("faults", options.settings.faults);
  io("disposable_kernel", options.settings.disposable_kernel);
  io("gcov_prefix", options.settings.gcov_prefix);
  io("jobs", options.jobs);
  io("timeout", options.timeout);
  io("slowness", options.slowness);
  io("retries", options.retries);
  io("repeat", options.repeat);
  io("required", options.required);
  io("fatal_probes", options.fatal_probes);
  io("disruptive", options.disruptive);
  io("out_folder", options.out_folder);
}

AgentRequest AgentRequest::For(const Plan& plan) {
  AgentRequest request = {.options = plan.options};
  request.options.out_folder.clear();
  for (const Case* entry : plan.cases) request.ids.push_back(entry->id);
  for (const FixtureFile& file : plan.catalog.fixtures().files()) {
    if (!file.shipped) request.fixtures.push_back(file);
  }
  return request;
}

Result<AgentRequest> AgentRequest::Parse(std::string_view line) {
  return JsonReader::ParseAs<AgentRequest>(line);
}

std::string AgentRequest::ToJsonLine() const { return Dump(JsonWriter::From(*this)) + '\n'; }

}  // namespace perfrig
