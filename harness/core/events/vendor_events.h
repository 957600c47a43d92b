// The names in CPU vendors' manuals, through libpfm4.
#pragma once

#include <optional>
#include <string_view>

#include "harness/core/abi/attr.h"

namespace perfrig {

// The type and configs of "INST_RETIRED.ANY_P" on this host's CPU, or of "skl::INST_RETIRED:ANY_P".
// Nothing if libpfm4 has no such event; an error if it has, and the rest of the name is wrong.
Result<std::optional<Attr>> FindVendorEvent(std::string_view name);

}  // namespace perfrig
