#include <fmt/core.h>

#include <random>

#include "suites/tooling/scenario.h"

namespace perfrig {
namespace {

// Few tasks and a small address space, so that ids are reused and maps overlap in every way.
constexpr int kProcesses = 4;
constexpr int kThreads = 3;
constexpr uint64_t kLowestAddress = 0x7f0000000000;
constexpr uint64_t kGrain = 0x100;
constexpr uint64_t kGrains = 24;
constexpr uint64_t kObjectSize = 0x2000;
constexpr size_t kObjects = 4;
constexpr size_t kSteps = 300;

// The standard's distributions differ between libraries, and its engines do not.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}
  uint64_t Below(uint64_t end) { return engine_() % end; }
  uint64_t From(uint64_t least, uint64_t most) { return least + Below(most - least + 1); }

  int Process() { return 1000 + kTasksInProcess * Below(kProcesses); }
  int Task() {
    const int process = Process();
    return process + (Below(2) ? 0 : Below(kThreads));
  }
  // Often the first or last byte of a map or a symbol.
  uint64_t Address() {
    const uint64_t edge = kLowestAddress + kGrain * Below(kGrains + 2);
    return Below(2) ? edge - Below(2) : edge + Below(kGrain);
  }

 private:
  std::mt19937_64 engine_;
};

FakeObject RandomObject(size_t number, Dice& dice) {
  FakeObject object{.name = fmt::format("lib{}", number)};
  for (uint64_t at = FakeObject::kHeaderSpace; at < kObjectSize;) {
    const uint64_t size = std::min(kGrain * dice.From(1, 4), kObjectSize - at);
    if (dice.Below(6) != 0) {
      object.symbols.push_back({fmt::format("f{}_{:x}", number, at), ElfAddress{at}, size});
    }
    at += size;
  }
  return object;
}

ScenarioStep RandomStep(ScenarioStep::Kind kind, Dice& dice) {
  using Kind = ScenarioStep::Kind;
  ScenarioStep step{.kind = kind, .cpu = static_cast<int>(dice.Below(4))};
  step.task = kind == Kind::kStart ? dice.Process() : dice.Task();
  step.child =
      kind == Kind::kFork ? dice.Process() : ProcessOfTask(step.task) + dice.Below(kThreads);
  step.name = fmt::format("{}{}", kind == Kind::kMap ? "lib" : "task", dice.Below(kObjects));
  step.start = kLowestAddress + kGrain * dice.Below(kGrains);
  step.size = kGrain * dice.From(1, kGrains / 2);
  step.offset = kGrain * dice.Below(kGrains / 2);
  step.period = dice.From(1, 1000);
  step.period <<= dice.Below(30);
  step.stack.resize(dice.From(1, 6));
  for (uint64_t& address : step.stack) address = dice.Address();
  return step;
}

}  // namespace

Scenario Scenario::FromSeed(uint64_t seed) {
  using enum ScenarioStep::Kind;
  constexpr ScenarioStep::Kind kMix[] = {kFork, kFork, kClone,  kRename, kExit,   kMap,    kMap,
                                         kMap,  kMap,  kSample, kSample, kSample, kSample, kSample};
  Dice dice(seed);
  Scenario scenario{seed};
  for (size_t i = 0; i < kObjects; ++i) scenario.objects.push_back(RandomObject(i, dice));
  uint64_t time = 0;
  for (size_t i = 0; i < kSteps; ++i) {
    ScenarioStep step = RandomStep(i % 50 == 0 ? kStart : kMix[dice.Below(std::size(kMix))], dice);
    step.time = time += dice.From(1, dice.Below(10) ? 100 : uint64_t{1} << 33);
    scenario.steps.push_back(std::move(step));
  }
  return scenario;
}

}  // namespace perfrig
