// Defects that can be switched on in the mock kernel, to prove that the suites notice them.
#pragma once

#include <array>
#include <bitset>
#include <string>
#include <string_view>
#include <vector>

#include "harness/core/base/result.h"

namespace perfrig {

inline constexpr auto kFaultNames = std::to_array<std::string_view>({
    // Opening.
    "reserved-bits-accepted",
    "attr-size-not-reported",
    "paranoid-ignored",
    "foreign-task-allowed",
    "mixed-clocks-accepted",
    "extra-breakpoint-slot",
    // Counting.
    "cpu-clock-reads-zero",
    "task-clock-runs-fast",
    "disable-ignored",
    "reset-ignored",
    "reset-clears-times",
    "group-flag-ignored",
    "sibling-ignores-leader",
    "exclude-user-ignored",
    "cpu-filter-ignored",
    "time-runs-while-disabled",
    "user-page-stale",
    // Inheritance.
    "exited-children-dropped",
    "live-children-dropped",
    "inherit-thread-ignored",
    "no-read-record",
    "enable-on-exec-ignored",
    "remove-on-exec-ignored",
    // Overflow.
    "period-one-too-long",
    "period-ioctl-ignored",
    "refresh-limit-ignored",
    "no-hangup-signal",
    "sigtrap-data-dropped",
    "no-unthrottle-record",
    // Samples and records.
    "sample-tid-is-pid",
    "stream-id-is-id",
    "callchain-limit-ignored",
    "trailer-cpu-is-zero",
    "clockid-ignored",
    "no-comm-exec-bit",
    "mmap-offset-in-pages",
    "fork-parent-is-child",
    "switch-direction-lost",
    // The ring.
    "loss-undercounted",
    "full-ring-overwritten",
    "wrapped-record-torn",
    "pause-ignored",
    "wakeup-one-late",
    "no-poll-hangup",
    // The PMU.
    "instructions-overcounted",
    "counter-stuck-at-zero",
    "dead-e-core",
    "wrong-pmu",
    "hardware-events-refused",
    "count-lost-on-migration",
    "group-limit-unchecked",
    "multiplexing-unscaled",
    "exclusive-ignored",
    "overflow-signals-dropped",
    "exact-ip-not-marked",
    "branch-stack-reversed",
    "branch-filter-ignored",
    "data-address-off",
    "counter-register-stale",
});

// One of kFaultNames. Any other name does not compile.
class Fault {
 public:
  consteval Fault(const char* name) {
    while (kFaultNames.at(index_) != name) ++index_;
  }
  size_t index() const { return index_; }

 private:
  size_t index_ = 0;
};

class Faults {
 public:
  // An unknown name is an error that suggests the nearest one.
  static Result<Faults> Named(const std::vector<std::string>& names);

  bool Has(Fault fault) const { return on_[fault.index()]; }

 private:
  std::bitset<kFaultNames.size()> on_;
};

}  // namespace perfrig
