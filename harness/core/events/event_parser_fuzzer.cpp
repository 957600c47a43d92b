// Any text either parses or gives an error with a caret.
#include <cstdlib>

#include "harness/core/events/event_names.h"
#include "harness/core/events/event_parser.h"
#include "harness/core/events/example_machines.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const perfrig::TextFiles kMachines[] = {perfrig::ExampleServer(),
                                                 perfrig::ExampleHybrid()};
  for (const perfrig::TextFiles& machine : kMachines) {
    const auto groups = perfrig::ParseEvents({data, size}, machine);
    if (!groups) {
      if (size < 100'000 && !groups.error().message.ends_with('^')) std::abort();
      continue;
    }
    for (const perfrig::GroupSpec& group : *groups) {
      if (group.events.empty()) std::abort();
      for (const perfrig::EventSpec& event : group.events) {
        if (event.name.empty() || perfrig::EventName(event.attr).empty()) std::abort();
      }
    }
  }
  return 0;
}
