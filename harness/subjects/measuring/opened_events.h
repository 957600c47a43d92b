// The events that a tool opened and went on to use, held against a short notation for them.
//
// An expected event is a list of words, each a change to a base event:
//   name=value   a field; "a/b" allows either value, and "*" any
//   name         a flag or a bit is set: `pinned`, `CALLCHAIN`, `read.GROUP`, `branch.ANY`
//   -name        it is zero
// Every field that no word names must be zero. Besides the attr's own there are `cpus` ("any" or a
// list), `all_tasks` and `leader` (its place in the list, from 1).
#pragma once

#include "fakes/programs/call_log.h"

namespace perfrig {

struct ExpectedEvent {
  std::string label;  // For failures.
  std::string words;
};

// A word that names no field is an error.
Result<void> CheckEventWords(std::string_view words);

// A message for each event that differs. Dummy events are left out, and so are the flags that ask
// for records about tasks, since releases differ in which event they give those to.
std::vector<std::string> CompareOpened(const std::vector<LoggedCall>& calls, std::string_view base,
                                       const std::vector<ExpectedEvent>& expected, bool any_order);

// Those flags: exactly one event has any, and it has these.
std::vector<std::string> CompareTracking(const std::vector<LoggedCall>& calls,
                                         std::string_view words);

}  // namespace perfrig
