// The machine that the mock kernel runs on. Models are written in fixtures/hardware/.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fakes/kernel/work.h"

namespace perfrig {

// An event that a core PMU can count.
struct PmuEventModel {
  std::string name;     // Its alias in sysfs.
  std::string terms;    // The alias's text, such as "event=0xc0". Empty: it has no alias.
  uint64_t config = 0;  // Its raw encoding.
  Quantity counts = Quantity::kCycles;
  std::optional<uint64_t> generic;  // Its number as an EventType::kHardware event.
  std::optional<uint64_t> cache;    // Its number as an EventType::kCache event.
  bool fixed_counter = false;       // It has a counter of its own, besides the general ones.
  double factor = 1;                // How much it counts for each occurrence, if it is not exact.
  bool samples_memory = false;      // Its precise samples describe a load or a store.
};

struct PmuModel {
  bool Covers(Cpu cpu) const;

  std::string name;
  EventType type = EventType::kRaw;
  std::vector<Cpu> cpus;    // Empty: all of them, and sysfs has no "cpus" file.
  size_t counters = 0;      // General-purpose ones.
  uint64_t event_mask = 0;  // The bits of a raw config that select the event.
  uint64_t max_precise = 0;
  size_t branch_records = 0;                   // The depth of its branch stack.
  std::map<std::string, std::string> formats;  // "event" -> "config:0-7".
  std::map<std::string, std::string> caps;
  std::vector<PmuEventModel> events;
};

enum class Architecture : uint8_t { kX86, kArm64 };

// What stands between a user and the PMU.
struct HostPolicy {
  bool privileged = true;
  int paranoid = 2;
  int seccomp_errno = 0;                // What a filter answers perf_event_open with.
  bool watchdog = false;                // It keeps a counter on each CPU.
  std::optional<uint64_t> lockable_kb;  // The most that one ring may take.
};

struct HardwareModel {
  std::string name;
  std::string description;
  Architecture architecture = Architecture::kX86;
  std::string vendor = "GenuineIntel";  // As x86's CPUID gives it.
  int cpus = 2;
  std::vector<PmuModel> pmus;
  HostPolicy host;
  std::map<std::string, std::string> files;  // More of sysfs and procfs, by absolute path.
};

}  // namespace perfrig
