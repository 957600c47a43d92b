#include "harness/core/events/vendor_events.h"

#include <perfmon/pfmlib_perf_event.h>

#include <string>

namespace perfrig {

Result<std::optional<Attr>> FindVendorEvent(std::string_view name) {
  static const bool kReady = pfm_initialize() == PFM_SUCCESS;
  if (!kReady) return std::nullopt;
  perf_event_attr encoded{};
  pfm_perf_encode_arg_t request{.attr = &encoded, .size = sizeof request};
  const int status = pfm_get_os_event_encoding(std::string(name).c_str(), PFM_PLM0 | PFM_PLM3,
                                               PFM_OS_PERF_EVENT, &request);
  if (status == PFM_ERR_NOTFOUND) return std::nullopt;
  if (status != PFM_SUCCESS) return Fail("libpfm4: {}", pfm_strerror(status));
  return Attr{.type = EventType{encoded.type},
              .config = encoded.config,
              .config1 = encoded.config1,
              .config2 = encoded.config2};
}

}  // namespace perfrig
