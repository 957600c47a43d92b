#include "harness/subjects/pmu/trial.h"

#include <cmath>

#include "harness/subjects/pmu/line_fit.h"

namespace perfrig {
namespace {

constexpr int kAttempts = 5;
constexpr const char* kWaitForThePmu = "run when nothing else is using the PMU";
// Each is over well within a time slice, so most runs meet no interrupt at all.
constexpr std::array<uint64_t, 3> kSizes = {100'000, 300'000, 900'000};

std::string OnCore(const CoreType& type, std::string_view text) {
  return type.label.empty() ? std::string(text) : fmt::format("{}: {}", type.label, text);
}

void Report(KernelRig& rig, const Trial& trial) {
  for (const Measurement& measurement : trial.measurements())
    rig.context().AddMeasurement(measurement);
  for (const std::string& complaint : trial.complaints()) ADD_FAILURE() << complaint;
}

// Returns what got in the way, if no attempt could be completed.
std::optional<Hindrance> Attempt(KernelRig& rig, const CoreType& type, const Tolerances& tolerances,
                                 const std::function<void(Trial&)>& body) {
  std::optional<Trial> best;
  std::optional<Hindrance> hindered;
  for (int attempt = 0; attempt < kAttempts && !(best && best->complaints().empty()); ++attempt) {
    Trial trial(rig, type, tolerances);
    try {
      body(trial);
      best.emplace(std::move(trial));
    } catch (const Hindrance& hindrance) {
      if (hindrance.error_number != 0) AbandonCase(OnCore(type, hindrance.cause));
      hindered = hindrance;
    }
  }
  // A bound that was missed between hindered attempts has not had its second chances.
  if (!best || (hindered && !best->complaints().empty())) return hindered;
  Report(rig, *best);
  return std::nullopt;
}

}  // namespace

void Trial::Judge(std::string_view name, double expected, double measured, double least,
                  double most, Limit limit) {
  const std::string full =
      type().label.empty() ? std::string(name) : fmt::format("{}/{}", type().label, name);
  measurements_.push_back({full, expected, measured});
  if (measured >= least && measured <= most) return;
  const Tolerance& tolerance = tolerances_.Find(limit, type().identity);
  const std::string error =
      expected == 0 ? "" : fmt::format("  ({:+.3f}%)", 100 * (measured / expected - 1));
  complaints_.push_back(
      fmt::format("{}, on CPU {}\n  expected  {:.8g}\n  actual    {:.8g}{}\n  allowed   {:.8g} to "
                  "{:.8g}, by '{}' at {}\n  because   {}",
                  full, type().cpu, expected, measured, error, least, most, LimitName(limit),
                  tolerance.location.ToString(), tolerance.reason));
}

void Trial::ExpectNear(std::string_view name, double expected, double measured, Limit limit,
                       double slack) {
  const double margin = ValueOf(limit) * expected + slack;
  Judge(name, expected, measured, expected - margin, expected + margin, limit);
}

void Trial::ExpectAtMost(std::string_view name, double ideal, double measured, Limit limit) {
  Judge(name, ideal, measured, -INFINITY, ValueOf(limit), limit);
}

void Trial::ExpectAtLeast(std::string_view name, double ideal, double measured, Limit limit) {
  Judge(name, ideal, measured, ValueOf(limit), INFINITY, limit);
}

void Trial::Expect(bool holds, std::string complaint) {
  if (!holds) complaints_.push_back(OnCore(type(), std::move(complaint)));
}

void Trial::ExpectSlope(std::string_view event, const Workload& workload, uint64_t per_iteration,
                        Limit limit) {
  const TestEvent counter = OpenPinned(event);
  ExpectSlope(fmt::format("{} {}", event, workload.name), per_iteration, limit,
              [&](uint64_t iterations) { return Count(counter, workload, iterations); });
}

void Trial::ExpectSlope(std::string_view name, uint64_t per_iteration, Limit limit,
                        const std::function<uint64_t(uint64_t)>& count) {
  std::vector<FitPoint> points;
  for (const uint64_t size : kSizes) {
    // The median drops the first run's page faults, and any one disturbed run.
    std::array<uint64_t, 3> counts = {count(size), count(size), count(size)};
    std::sort(counts.begin(), counts.end());
    points.push_back({static_cast<double>(size), static_cast<double>(counts[1])});
  }
  const LineFit fit = LineFit::Through(points);
  ExpectNear(fmt::format("{} slope", name), per_iteration, fit.slope, limit);
  ExpectAtMost(fmt::format("{} overhead", name), 0, fit.intercept, Limit::kOverhead);
  // A right slope through points that lie on no line would be luck. A wrong one has said it all.
  const size_t complaints = complaints_.size();
  for (const FitPoint& point : points) {
    ExpectNear(fmt::format("{} n={:.0f}", name, point.x), per_iteration * point.x,
               point.y - std::max(fit.intercept, 0.0), limit);
  }
  if (complaints > 0) complaints_.resize(complaints);
}

void OnEachCoreType(KernelRig& rig, const std::function<void(Trial&)>& body) {
  const Tolerances tolerances = Require("load the tolerances", Tolerances::Load(rig.fixtures()));
  for (const CoreType& type : CoreTypes(rig)) {
    if (const auto hindrance = Attempt(rig, type, tolerances, body)) {
      rig.context().Skip({OnCore(type, hindrance->cause), kWaitForThePmu});
    }
  }
}

Availability ProbeEachCoreType(KernelRig& rig, const Availability& otherwise,
                               const std::function<bool(TestCore&)>& works) {
  for (const CoreType& type : CoreTypes(rig)) {
    Availability found = otherwise;
    try {
      TestCore core(rig, type);
      if (works(core)) continue;
      // Once more, since another user of the PMU can spoil one try.
      if (works(core)) continue;
    } catch (const Hindrance& hindrance) {
      found = Availability::Absent(hindrance.cause, hindrance.error_number == 0
                                                        ? kWaitForThePmu
                                                        : otherwise.obstacle.remedy);
    }
    found.obstacle.cause = OnCore(type, found.obstacle.cause);
    return found;
  }
  return Availability::Present();
}

void PreferHybridModel(KernelRig& rig) {
  if (rig.context().settings().hardware.empty()) rig.UseHardware("hybrid");
}

}  // namespace perfrig
