// One event of a recording.
#pragma once

#include <string>
#include <vector>

#include "harness/core/abi/sample_layout.h"

namespace perfrig {

struct Event {
  static Event Of(const Attr& attr, std::vector<EventId> ids = {}, std::string name = {}) {
    return {attr, SampleLayout::Of(attr), std::move(ids), std::move(name)};
  }

  Attr attr;
  SampleLayout layout;
  std::vector<EventId> ids;  // One for each CPU or thread that it was opened on.
  // A reader always gives one: the recording's own, or else the one that perf makes of the attr.
  // A writer stores names if any event has one.
  std::string name;
  // Only a reader sets these: its place among the recording's events, and in the input.
  uint32_t index = 0;
  uint64_t offset = 0;
};

}  // namespace perfrig
