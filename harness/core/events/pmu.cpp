#include "harness/core/events/pmu.h"

#include <strings.h>

#include <algorithm>
#include <charconv>

#include "harness/core/base/text.h"
#include "harness/core/base/text_pieces.h"

namespace perfrig {
namespace {

constexpr std::string_view kDevices = "/sys/bus/event_source/devices";

uint64_t LowBits(uint64_t count) { return count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1; }

// "uncore_imc_0" and "uncore_imc0" give "uncore_imc".
std::string_view FamilyOf(std::string_view name) {
  name = name.substr(0, name.find_last_not_of("0123456789") + 1);
  if (name.ends_with('_')) name.remove_suffix(1);
  return name;
}

bool IsCompanionFile(std::string_view name) {
  return name.ends_with(".scale") || name.ends_with(".unit") || name.ends_with(".per-pkg") ||
         name.ends_with(".snapshot");
}

}  // namespace

uint64_t Attr::*FindConfigField(std::string_view name) {
  if (name == "config") return &Attr::config;
  if (name == "config1") return &Attr::config1;
  if (name == "config2") return &Attr::config2;
  if (name == "config3") return &Attr::config3;
  if (name == "config4") return &Attr::config4;
  return nullptr;
}

Result<PmuFormat> PmuFormat::Parse(std::string_view text) {
  const size_t colon = text.find(':');
  const auto field = FindConfigField(text.substr(0, colon));
  if (colon == std::string_view::npos || field == nullptr) {
    return Fail("'{}' is not a format such as config:0-7", text);
  }
  return PmuFormat{field, PERFRIG_TRY(ParseRanges(text.substr(colon + 1), 64))};
}

uint64_t PmuFormat::Largest() const {
  uint64_t width = 0;
  for (const NumberRange range : bits) width += range.size();
  return LowBits(width);
}

void PmuFormat::Set(Attr& attr, uint64_t value) const {
  uint64_t mask = 0;
  for (const NumberRange range : bits) mask |= LowBits(range.size()) << range.first;
  attr.*field &= ~mask;
  for (; mask != 0; mask &= mask - 1, value >>= 1) {
    attr.*field |= (value & 1) << std::countr_zero(mask);
  }
}

std::vector<Pmu> Pmu::All(const SystemFiles& files) {
  std::vector<Pmu> pmus;
  for (std::string& name :
       files.ListFolder(std::string(kDevices)).value_or(std::vector<std::string>())) {
    Pmu pmu(files, std::move(name));
    const auto type = ParseUnsigned(pmu.Read("type").value_or(""));
    if (!type) continue;
    pmu.type_ = static_cast<EventType>(*type);
    auto cpus = pmu.Read("cpus");
    pmu.is_core_ = cpus || pmu.name_ == "cpu" || pmu.name_ == "cpum_cf";
    if (!cpus) cpus = pmu.Read("cpumask");
    if (cpus) pmu.cpus_ = ParseCpuList(*cpus).value_or(CpuList());
    pmus.push_back(std::move(pmu));
  }
  return pmus;
}

std::optional<std::string> Pmu::Read(std::string_view file) const {
  const auto text = files_->ReadFile(fmt::format("{}/{}/{}", kDevices, name_, file));
  if (!text) return std::nullopt;
  return std::string(Trimmed(*text));
}

std::vector<std::string> Pmu::List(std::string_view folder) const {
  return files_->ListFolder(fmt::format("{}/{}/{}", kDevices, name_, folder))
      .value_or(std::vector<std::string>());
}

std::vector<std::string> Pmu::FormatNames() const { return List("format"); }

std::vector<std::string> Pmu::AliasNames() const {
  std::vector<std::string> names = List("events");
  std::erase_if(names, IsCompanionFile);
  return names;
}

Result<std::optional<PmuFormat>> Pmu::FindFormat(std::string_view name) const {
  const auto text = Read(fmt::format("format/{}", name));
  if (!text) return std::nullopt;
  return PERFRIG_TRY(InContext(fmt::format("{}/format/{}", name_, name), PmuFormat::Parse(*text)));
}

std::optional<PmuAlias> Pmu::FindAlias(std::string_view name) const {
  const std::string wanted(name);
  for (const std::string& known : AliasNames()) {
    if (strcasecmp(known.c_str(), wanted.c_str()) != 0) continue;
    const std::string file = "events/" + known;
    PmuAlias alias{.terms = Read(file).value_or(""), .unit = Read(file + ".unit").value_or("")};
    const std::string scale = Read(file + ".scale").value_or("1");
    std::from_chars(scale.data(), scale.data() + scale.size(), alias.scale);
    return alias;
  }
  return std::nullopt;
}

bool Pmu::Matches(std::string_view pattern) const {
  for (const std::string& spelling : {std::string(pattern), fmt::format("uncore_{}", pattern)}) {
    if (MatchesGlob(spelling, name_) || FamilyOf(name_) == spelling) return true;
  }
  return false;
}

std::vector<Pmu> CorePmus(const SystemFiles& files) {
  std::vector<Pmu> pmus = Pmu::All(files);
  std::erase_if(pmus, [](const Pmu& pmu) { return !pmu.is_core(); });
  return pmus;
}

Result<CpuList> OnlineCpus(const SystemFiles& files) {
  const std::string path = "/sys/devices/system/cpu/online";
  return InContext(path, ParseCpuList(PERFRIG_TRY(files.ReadFile(path))));
}

}  // namespace perfrig
