#include "harness/suite/define.h"

namespace perfrig {

Traits Declared::ToTraits() const {
  return {on, {needs.begin(), needs.end()}, {tags.begin(), tags.end()}, claims, timeout};
}

bool DeclareSuite(const char* name, const char* description, const Declared& traits,
                  const char* file, int line) {
  return Registry::Global().Add(
      SuiteDefinition{name, description, traits.ToTraits(), {file, line}});
}

bool DeclareCase(const char* suite, const char* name, const Declared& traits, const char* file,
                 int line, void (*body)(CaseContext&)) {
  return Registry::Global().Add(
      CaseDefinition{suite, name, "", traits.ToTraits(), {file, line}, body});
}

bool DeclareCapability(const char* name, const char* description, const Declared& traits,
                       const char* file, int line, Availability (*probe)(CaseContext&)) {
  return Registry::Global().Add(CapabilityDefinition{
      name, description, traits.on, {file, line}, probe, traits.ToTraits().needs, traits.claims});
}

}  // namespace perfrig
