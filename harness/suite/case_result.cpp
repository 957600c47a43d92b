#include "harness/suite/case_result.h"

#include <algorithm>

#include "harness/core/base/text.h"

namespace perfrig {

Result<Status> ParseStatus(std::string_view name) {
  const auto* found = std::find(kStatusNames.begin(), kStatusNames.end(), name);
  if (found != kStatusNames.end()) return static_cast<Status>(found - kStatusNames.begin());
  return Fail("{}", UnknownWordMessage("status", name, {kStatusNames.begin(), kStatusNames.end()}));
}

std::string_view CaseResult::suite() const { return std::string_view(id).substr(0, id.find('.')); }

std::string_view CaseResult::name() const {
  return std::string_view(id).substr(0, id.rfind('/')).substr(id.find('.') + 1);
}

std::string_view CaseResult::subject() const {
  return std::string_view(id).substr(id.rfind('/') + 1);
}

}  // namespace perfrig
