// Sampling is judged on cycles, against the event's own count. Every PMU interrupts on those, and
// QEMU's does so on time for nothing else.
#include "harness/subjects/pmu/trial.h"

namespace perfrig {

using namespace std::chrono_literals;

namespace {

constexpr uint64_t kSamples = 40;

struct Sampled {
  Sampled(TestCore& core, const Workload& workload, SampleType fields,
          std::string_view name = "cycles:u")
      : plan(core.PlanSamples(workload, kSamples)),
        event(core.OpenSampling(core.Parse(name), plan.period, fields)) {}

  double periods() const {
    const uint64_t whole = ReadUndisturbed(event).values[0].value / plan.period;
    return static_cast<double>(whole);
  }

  SamplingPlan plan;
  TestEvent event;
};

void ExpectOneSampleAPeriod(Trial& core, std::string_view event, Limit limit) {
  Sampled sampled(core, kPlainLoop, SampleField::kIp, event);
  core.Run(kPlainLoop, sampled.plan.iterations);
  core.ExpectNear(fmt::format("{} samples", event), sampled.periods(),
                  EverySample(sampled.event).size(), limit, 1);
}

void ExpectOneSignalAPeriod(Trial& core, const Workload& workload) {
  Sampled sampled(core, workload, SampleField::kIp);
  sampled.event.SignalTo(core.task());
  size_t signals = 0;
  // In parts, since a task keeps only so many signals.
  for (int part = 0; part < 4; ++part) {
    core.Run(workload, sampled.plan.iterations / 4);
    signals += core.task().TakeSignals().size();
  }
  EverySample(sampled.event);
  core.ExpectNear(fmt::format("cycles:u signals in {}", workload.name), sampled.periods(), signals,
                  Limit::kOverflows, 1);
}

}  // namespace

DEFINE_HARDWARE_SUITE(pmu_overflow, "Overflow interrupts: their number, rate and skid",
                      "pmu.overflow");

DEFINE_CASE(pmu_overflow, there_is_one_sample_for_each_period) {
  OnEachCoreType(rig,
                 [](Trial& core) { ExpectOneSampleAPeriod(core, "cycles:u", Limit::kOverflows); });
}

DEFINE_CASE(pmu_overflow, there_is_one_signal_for_each_period) {
  OnEachCoreType(rig, [](Trial& core) { ExpectOneSignalAPeriod(core, kPlainLoop); });
}

// Here most interrupts arrive in the kernel, which the event excludes. They still have to signal.
DEFINE_CASE(pmu_overflow, a_signal_survives_skid_into_the_kernel) {
  OnEachCoreType(rig, [](Trial& core) { ExpectOneSignalAPeriod(core, kSystemCallLoop); });
}

DEFINE_CASE(pmu_overflow, samples_land_in_the_code_that_runs) {
  OnEachCoreType(rig, [](Trial& core) {
    Sampled sampled(core, kJumpLoop, SampleField::kIp | SampleField::kTid);
    core.Run(kJumpLoop, sampled.plan.iterations);
    core.ExpectMost(
        "cycles:u samples in the loop", sampled.event.Samples(), [&](const Seen<Sample>& sample) {
          return kJumpLoop.code().Contains(sample.ip) && sample.misc.mode() == CpuMode::kUser &&
                 sample.tid == core.task().tid();
        });
  });
}

// The kernel shortens each period by the last one's overshoot, so what a sample reads beyond a
// whole number of periods is how late its interrupt came.
DEFINE_CASE(pmu_overflow, skid_is_bounded) {
  OnEachCoreType(rig, [](Trial& core) {
    Sampled sampled(core, kPlainLoop, SampleField::kRead);
    core.Run(kPlainLoop, sampled.plan.iterations);
    std::vector<uint64_t> skids;
    for (const Sample& sample : EverySample(sampled.event)) {
      skids.push_back(sample.read.values[0].value % sampled.plan.period);
    }
    core.Expect(!skids.empty(), "there are no samples");
    std::sort(skids.begin(), skids.end());
    if (!skids.empty())
      core.ExpectAtMost("cycles:u median skid", 0, skids[skids.size() / 2], Limit::kSkid);
  });
}

DEFINE_CASE(pmu_overflow, frequency_mode_settles_on_the_rate) {
  OnEachCoreType(rig, [](Trial& core) {
    const int frequency = std::min(1000, core.rig().Sysctl("perf_event_max_sample_rate") / 4);
    if (frequency < 250) throw Hindrance{"kernel.perf_event_max_sample_rate is below 1000"};
    const uint64_t iterations = core.IterationsFor(kPlainLoop, 100ms);
    Attr attr = core.Parse("cycles:u");
    attr.freq = 1;
    TestEvent event = core.OpenSampling(attr, frequency, SampleField::kIp);
    // The period starts at 1, and the first run lets it find its level.
    core.Run(kPlainLoop, iterations);
    event.Drain();
    const uint64_t before = ReadUndisturbed(event).time_running;
    core.Run(kPlainLoop, iterations);
    const double seconds = static_cast<double>(ReadUndisturbed(event).time_running - before) / 1e9;
    core.ExpectNear("cycles:u samples a second", frequency, event.Samples().size() / seconds,
                    Limit::kFrequency);
  });
}

DEFINE_HARDWARE_SUITE(pmu_precise, "Precise sampling", "pmu.precise");

DEFINE_CASE(pmu_precise, samples_are_marked_exact_and_land_in_the_loop) {
  OnEachCoreType(rig, [](Trial& core) {
    Sampled sampled(core, kJumpLoop, SampleField::kIp, "cycles:upp");
    core.Run(kJumpLoop, sampled.plan.iterations);
    core.ExpectMost("cycles:upp exact samples in the loop", sampled.event.Samples(),
                    [](const Seen<Sample>& sample) {
                      return sample.misc.Has(MiscBit::kExactIp) &&
                             kJumpLoop.code().Contains(sample.ip);
                    });
  });
}

// The hardware buffers these samples, and the kernel collects them when the task leaves its CPU.
DEFINE_CASE(pmu_precise, there_is_one_sample_for_each_period) {
  OnEachCoreType(
      rig, [](Trial& core) { ExpectOneSampleAPeriod(core, "cycles:upp", Limit::kStraySamples); });
}

}  // namespace perfrig
