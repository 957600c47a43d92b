// Event strings, as perf's -e takes them. docs/stat-and-record.md has the grammar.
#pragma once

#include <string_view>
#include <vector>

#include "harness/core/base/system_files.h"
#include "harness/core/events/event_spec.h"

namespace perfrig {

// A name can stand for several events: one per core type on a hybrid machine, per box of an uncore
// PMU, or per tracepoint that a glob matches. A group that would span core types becomes one group
// for each. An error's last two lines are the string and a caret.
Result<std::vector<GroupSpec>> ParseEvents(std::string_view text, const SystemFiles& files);

// A string that stands for exactly one event. On a hybrid machine, `cpu` chooses the core type.
Result<EventSpec> ParseEvent(std::string_view text, const SystemFiles& files, Cpu cpu = Cpu::kNone);

}  // namespace perfrig
