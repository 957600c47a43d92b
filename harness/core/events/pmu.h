// The PMUs that a kernel lists under /sys/bus/event_source/devices.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/core/abi/attr.h"
#include "harness/core/base/system_files.h"
#include "harness/core/events/cpu_list.h"
#include "harness/core/events/list_text.h"

namespace perfrig {

// Where a term's value goes in an attr: a file under format/, such as "config:0-7,32-35".
struct PmuFormat {
  static Result<PmuFormat> Parse(std::string_view text);

  uint64_t Largest() const;
  // Spreads `value`, lowest bits first, over the ranges, replacing what they held.
  void Set(Attr& attr, uint64_t value) const;

  uint64_t Attr::*field = &Attr::config;
  std::vector<NumberRange> bits;
};

// The field that "config" or "config1" to "config4" names, or null.
uint64_t Attr::*FindConfigField(std::string_view name);

// A named event: a file under events/, with its companions.
struct PmuAlias {
  std::string terms;  // "event=0x3c,umask=0x00"
  double scale = 1;
  std::string unit;
};

// Formats and aliases are read on request, as a server has thousands. `files` must outlive this.
class Pmu {
 public:
  // In the order of their names. Without sysfs there are none.
  static std::vector<Pmu> All(const SystemFiles& files);

  const std::string& name() const { return name_; }
  EventType type() const { return type_; }
  // Whether it counts what a CPU core executes. A hybrid machine has several.
  bool is_core() const { return is_core_; }
  // The cores of a core PMU, or the CPUs on which to open any other's events; by default, all.
  const std::optional<CpuList>& cpus() const { return cpus_; }

  // A file in the PMU's folder, such as "caps/max_precise", without its newline.
  std::optional<std::string> Read(std::string_view file) const;
  std::vector<std::string> List(std::string_view folder) const;

  std::vector<std::string> FormatNames() const;
  std::vector<std::string> AliasNames() const;
  Result<std::optional<PmuFormat>> FindFormat(std::string_view name) const;
  // In any letter case.
  std::optional<PmuAlias> FindAlias(std::string_view name) const;

  // Whether `pattern` is the name, a glob over it, or a family's: "imc" for "uncore_imc_0".
  bool Matches(std::string_view pattern) const;

 private:
  Pmu(const SystemFiles& files, std::string name) : files_(&files), name_(std::move(name)) {}

  const SystemFiles* files_;
  std::string name_;
  EventType type_{};
  bool is_core_ = false;
  std::optional<CpuList> cpus_;
};

std::vector<Pmu> CorePmus(const SystemFiles& files);

Result<CpuList> OnlineCpus(const SystemFiles& files);

}  // namespace perfrig
