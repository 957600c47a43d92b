// How the hardware suites judge: a measurement on each kind of core, held against a tolerance.
//
// A defect is off every time, and a busy machine only now and then. So a case's body is tried a few
// times on each kind of core, and fails only if no attempt keeps all of its bounds.
#pragma once

#include <functional>

#include "harness/subjects/pmu/test_core.h"
#include "harness/suite/define.h"

namespace perfrig {

// One attempt. Each Expect records a measurement, named "EVENT WHAT".
class Trial : public TestCore {
 public:
  Trial(KernelRig& rig, const CoreType& type, const Tolerances& tolerances)
      : TestCore(rig, type), tolerances_(tolerances) {}

  // Off by at most the limit, as a fraction of the expected value, and `slack` besides.
  void ExpectNear(std::string_view name, double expected, double measured, Limit limit,
                  double slack = 0);
  // The limit is the bound itself. `ideal` is what a perfect counter would give.
  void ExpectAtMost(std::string_view name, double ideal, double measured, Limit limit);
  void ExpectAtLeast(std::string_view name, double ideal, double measured, Limit limit);
  // That `test` holds of all of `items` but the limit's fraction, and that there are some.
  template <typename Items, typename Test>
  void ExpectMost(std::string_view name, const Items& items, Test test,
                  Limit limit = Limit::kStraySamples) {
    Expect(!items.empty(), fmt::format("{}: there are none to judge", name));
    if (!items.empty())
      ExpectNear(name, items.size(), std::count_if(items.begin(), items.end(), test), limit);
  }
  // For what has no tolerance.
  void Expect(bool holds, std::string complaint);

  // Counts `event` over several sizes of the workload and fits a line. Its slope has to be
  // `per_iteration`; its intercept is the fixed cost of running anything, and no error.
  void ExpectSlope(std::string_view event, const Workload& workload, uint64_t per_iteration,
                   Limit limit);
  // The same, with the counting left to the caller, who is given each number of iterations.
  void ExpectSlope(std::string_view name, uint64_t per_iteration, Limit limit,
                   const std::function<uint64_t(uint64_t)>& count);

  const std::vector<Measurement>& measurements() const { return measurements_; }
  const std::vector<std::string>& complaints() const { return complaints_; }

 private:
  double ValueOf(Limit limit) const { return tolerances_.Find(limit, type().identity).value; }
  void Judge(std::string_view name, double expected, double measured, double least, double most,
             Limit limit);

  const Tolerances& tolerances_;
  std::vector<Measurement> measurements_;
  std::vector<std::string> complaints_;
};

// If others get in the way of every attempt, the case is skipped with that cause.
void OnEachCoreType(KernelRig& rig, const std::function<void(Trial&)>& body);

// For a feature that a PMU, or a hypervisor, need not offer. It is present if `works` on every kind
// of core, and absent if an event is refused or `works` is false, which `otherwise` then explains.
Availability ProbeEachCoreType(KernelRig& rig, const Availability& otherwise,
                               const std::function<bool(TestCore&)>& works);

// Puts the mock kernel on a hybrid machine, unless the user has chosen a model.
void PreferHybridModel(KernelRig& rig);

}  // namespace perfrig

// The traits that all the hardware suites have. Further needs follow the description.
#define DEFINE_HARDWARE_SUITE(suite, description, ...)                           \
  DEFINE_SUITE(suite, description, .on = kMock | kKernel,                        \
               .needs = {"pmu.instructions", __VA_ARGS__}, .tags = {"hardware"}, \
               .claims = Resource::kCounters)

#define DEFINE_PMU_CAPABILITY(identifier, name, description, need)                         \
  DEFINE_CAPABILITY(identifier, name, description, .on = kMock | kKernel, .needs = {need}, \
                    .claims = Resource::kCounters)
