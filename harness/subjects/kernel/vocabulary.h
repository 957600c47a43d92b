// The words that the kernel suites are written in.
//
// Most cases count a watchpoint. Unlike page faults or time, nothing but the workload can move it.
// No two enabled ones in a task share a word, since QEMU reports a store to only one of them.
#pragma once

#include <poll.h>

#include <csignal>
#include <functional>

#include "harness/core/events/event_names.h"
#include "harness/subjects/kernel/kernel_rig.h"
#include "harness/suite/define.h"

namespace perfrig {

using Numbers = std::vector<uint64_t>;
using FlagNames = std::initializer_list<std::string_view>;

inline constexpr ReadFormat kTimes = ReadField::kTimeEnabled | ReadField::kTimeRunning;
// The fields that sample_id_all adds to other records.
inline constexpr SampleType kIdentityFields = SampleField::kTid | SampleField::kTime |
                                              SampleField::kId | SampleField::kStreamId |
                                              SampleField::kCpu | SampleField::kIdentifier;

// These events count user mode only, so that any user may open them.
Attr Software(SoftwareEvent event);
Attr Breakpoint(uint32_t type, Address address, uint64_t length);
// Counts Task::Store(times, word).
Attr Stores(int word = 0);
Attr InheritedStores(int word = 0);
// Counts nothing. It has these flags.
Attr Dummy(FlagNames flags = {});

// The same attr with flags set or cleared, by their names in the kernel's header.
Attr With(Attr attr, FlagNames flags);
Attr Without(Attr attr, FlagNames flags);
Attr InKernelToo(const Attr& attr);
Attr Sampling(Attr attr, uint64_t period, SampleType fields = SampleField::kIp);
Attr Reading(Attr attr, ReadFormat format);
Attr OnClock(Attr attr, clockid_t clock);

// A CPU that the case may use, and with "cpus.two" a different one. The first is not CPU 0 if
// there is a choice, since zero is also what a field that nobody filled in would hold.
Cpu SomeCpu(KernelRig& rig);
Cpu OtherCpu(KernelRig& rig);

// A task whose children inherit its events but never trade places with it. When two tasks with
// just the same inherited events follow each other on a CPU, Linux swaps their sets of events.
struct Founder {
  explicit Founder(KernelRig& rig);
  // A ring needs an inherited event to be tied to a CPU. The task and its heirs stay on this one.
  Target target() const { return {task, cpu}; }

  Cpu cpu;
  Task& task;
  TestEvent uninherited;
};

// One field of each of `records`.
template <typename Records, typename Field>
auto Each(const Records& records, Field field) {
  std::vector<std::decay_t<std::invoke_result_t<Field, typename Records::value_type>>> values;
  for (const auto& record : records) values.push_back(std::invoke(field, record));
  return values;
}

// The first count in a sample that has SampleField::kRead.
uint64_t CountAt(const Sample& sample);
// The number of each sample's page, counted from the page at `first`.
Numbers PagesOf(const std::vector<Seen<Sample>>& samples, Address first);
// `count` numbers, from `first` on.
Numbers Sequence(uint64_t first, size_t count, int64_t step = 1);

// For tables of cases. Returns true, so that it can initialize a variable.
bool AddCase(std::string_view suite, std::string_view name, const Declared& traits,
             SourceLocation location, std::function<void(KernelRig&)> body);

void PrintTo(const SampleId& id, std::ostream* out);
void PrintTo(const CounterReading& reading, std::ostream* out);
void PrintTo(const DeliveredSignal& signal, std::ostream* out);
void PrintTo(Misc misc, std::ostream* out);

}  // namespace perfrig
