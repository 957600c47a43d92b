#include "fakes/kernel/faults.h"

#include <algorithm>

#include "harness/core/base/text.h"

namespace perfrig {

Result<Faults> Faults::Named(const std::vector<std::string>& names) {
  Faults faults;
  for (const std::string& name : names) {
    const auto* found = std::find(kFaultNames.begin(), kFaultNames.end(), name);
    if (found == kFaultNames.end()) {
      return Fail("{}",
                  UnknownWordMessage("fault", name, {kFaultNames.begin(), kFaultNames.end()}));
    }
    faults.on_.set(found - kFaultNames.begin());
  }
  return faults;
}

}  // namespace perfrig
