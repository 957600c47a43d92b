// A task that is held on one kind of core, with the events that watch it.
#pragma once

#include <chrono>

#include "harness/subjects/pmu/core_types.h"
#include "harness/subjects/pmu/workloads.h"

namespace perfrig {

// Thrown when a measurement cannot be made. What that means is for the caller to say: a probe
// reports it, and a case tries again or fails.
struct Hindrance {
  std::string cause;
  int error_number = 0;  // Set if the kernel refused an event; zero if others got in the way.
};

// A workload's size, and a period that gives it a wanted number of samples.
struct SamplingPlan {
  uint64_t iterations = 0;
  uint64_t period = 0;
};

class TestCore {
 public:
  TestCore(KernelRig& rig, const CoreType& type);

  KernelRig& rig() const { return rig_; }
  const CoreType& type() const { return type_; }
  Task& task() const { return task_; }

  // For this kind of core, and with both times in its readings.
  Attr Parse(std::string_view event) const;
  // One of the PMU's aliases in sysfs.
  Attr ParseAlias(std::string_view alias, std::string_view modifiers) const;

  TestEvent Open(const Attr& attr, const Target& target) const;
  TestEvent Open(const Attr& attr) const { return Open(attr, task_); }
  // It goes before other users' events, so its count needs no scaling.
  TestEvent OpenPinned(std::string_view event) const;
  TestEvent OpenSampling(Attr attr, uint64_t period, SampleType fields) const;
  // Up to `size` times the event, or as many as the kernel lets into one group.
  std::vector<TestEvent> OpenGroup(std::string_view event, size_t size) const;

  void Run(const Workload& workload, uint64_t iterations) const { workload.Run(task_, iterations); }
  // What a pinned event counts over one run.
  uint64_t Count(const TestEvent& event, const Workload& workload, uint64_t iterations) const;

  uint64_t IterationsFor(const Workload& workload, std::chrono::nanoseconds time) const;
  // For sampling user-mode cycles, slowly enough that the kernel need not throttle.
  SamplingPlan PlanSamples(const Workload& workload, uint64_t samples) const;

 private:
  KernelRig& rig_;
  const CoreType& type_;
  Task& task_;
};

// More events than any PMU has counters.
inline constexpr size_t kTooManyEvents = 64;

// Of an event that should have had its counter all the time: anything else is a Hindrance.
CounterReading ReadUndisturbed(const TestEvent& event);

// The ring's samples. Throttling is a Hindrance.
std::vector<Seen<Sample>> EverySample(TestEvent& event);

}  // namespace perfrig
