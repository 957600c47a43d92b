// The records that describe tasks. Each goes to those of `watchers` that asked for its kind.
#pragma once

#include "fakes/kernel/record_output.h"

namespace perfrig {

using Watchers = std::vector<MockEvent*>;

// The moment's task is the parent.
void ReportFork(const Watchers& watchers, const Moment& moment, const MockTask& child);
void ReportExit(const Watchers& watchers, const Moment& moment);
void ReportComm(const Watchers& watchers, const Moment& moment, bool exec);
void ReportMapping(const Watchers& watchers, const Moment& moment, const TaskMapping& mapping);
// `other` is the next task when `direction` has MiscBit::kSwitchOut, and else the previous one.
void ReportSwitch(const Watchers& watchers, const Moment& moment, const MockTask& other,
                  Flags<MiscBit> direction);

}  // namespace perfrig
