// Random histories of a random machine, with what any reader must make of them.
#pragma once

#include <string>
#include <vector>

#include "fakes/objects/fake_object.h"

namespace perfrig {

// Something that a task does. One that is impossible where it stands, such as a sample of a task
// that has ended, is passed over; so any part of a history is a history too.
struct ScenarioStep {
  enum class Kind : uint8_t { kStart, kFork, kClone, kRename, kMap, kExit, kSample };

  Kind kind{};
  uint64_t time = 0;
  int cpu = 0;
  int task = 0;
  int child = 0;
  std::string name;  // A comm, or an object's.
  uint64_t start = 0;
  uint64_t size = 0;
  uint64_t offset = 0;
  uint64_t period = 0;
  std::vector<uint64_t> stack;
};

struct Scenario {
  // The same on every host.
  static Scenario FromSeed(uint64_t seed);

  // A fixture of one case that needs no other file. Each CPU's records stand together within a
  // round, as a recorder stores them.
  std::string ToYaml(std::string_view form) const;

  uint64_t seed = 0;
  std::vector<FakeObject> objects;
  std::vector<ScenarioStep> steps;
};

// A task's tid tells its process.
inline constexpr int kTasksInProcess = 10;
constexpr int ProcessOfTask(int task) { return task - task % kTasksInProcess; }

}  // namespace perfrig
