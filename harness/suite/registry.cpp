#include "harness/suite/registry.h"

namespace perfrig {

Registry& Registry::Global() {
  static Registry registry;
  return registry;
}

bool Registry::Add(SuiteDefinition suite) {
  suites_.push_back(std::move(suite));
  return true;
}

bool Registry::Add(CaseDefinition definition) {
  cases_.push_back(std::move(definition));
  return true;
}

bool Registry::Add(CapabilityDefinition capability) {
  capabilities_.push_back(std::move(capability));
  return true;
}

bool Registry::AddSource(CaseSource source) {
  sources_.push_back(std::move(source));
  return true;
}

}  // namespace perfrig
