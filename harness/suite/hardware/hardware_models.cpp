#include "harness/suite/hardware/hardware_models.h"

#include <algorithm>

#include "harness/core/base/embedded_file.h"
#include "harness/core/base/text.h"
#include "harness/core/events/event_names.h"

namespace perfrig {

extern const std::span<const EmbeddedFile> kShippedFixtures;

namespace {

constexpr int kMostCpus = 1024;

YamlReader Texts(std::map<std::string, std::string>& into) {
  return [&into](const YamlNode& node) -> Result<void> {
    for (const YamlEntry& entry : PERFRIG_TRY(node.Entries())) {
      into[entry.name] = PERFRIG_TRY(entry.value.Text());
    }
    return {};
  };
}

// These names become paths in a folder that is written to disk.
Result<void> CheckFileName(const YamlNode& at, const std::string& name) {
  if (name.empty() || name.starts_with('.') || name.find('/') != std::string::npos) {
    return at.Fail(fmt::format("'{}' cannot be the name of a file in sysfs", name));
  }
  return {};
}

Result<void> CheckFilePath(const YamlNode& at, const std::string& path) {
  if ((path.starts_with("/sys/") || path.starts_with("/proc/")) &&
      path.find("/..") == std::string::npos) {
    return {};
  }
  return at.Fail(fmt::format("'{}' is not a path under /sys or /proc", path));
}

Result<PmuEventModel> ReadEvent(const YamlEntry& entry) {
  PmuEventModel event{.name = entry.name};
  const auto read_quantity = [&](const YamlNode& node) -> Result<void> {
    event.counts = static_cast<Quantity>(
        PERFRIG_TRY(node.OneOf("quantity", {kQuantityNames.begin(), kQuantityNames.end()})));
    return {};
  };
  const auto read_generic = [&](const YamlNode& node) -> Result<void> {
    const std::optional<LegacyEvent> legacy = FindLegacyEvent(PERFRIG_TRY(node.Text()));
    if (!legacy || legacy->type == EventType::kSoftware) {
      return node.FailUnknown("hardware or cache event", LegacyEventNames());
    }
    (legacy->type == EventType::kCache ? event.cache : event.generic) = legacy->config;
    return {};
  };
  const auto read_factor = [&](const YamlNode& node) -> Result<void> {
    event.factor = PERFRIG_TRY(node.Real());
    if (event.factor >= 0 && event.factor <= 1000) return {};
    return node.Fail("a factor is between 0 and 1000");
  };
  PERFRIG_TRY(CheckFileName(entry.key, entry.name));
  PERFRIG_TRY(
      ReadMap(entry.value, {Required("config", event.config), Required("counts", read_quantity),
                            Optional("terms", event.terms), Optional("generic", read_generic),
                            Optional("fixed", event.fixed_counter), Optional("factor", read_factor),
                            Optional("memory", event.samples_memory)}));
  return event;
}

// Of a PMU that the model has already, any key may be left out.
Result<void> ReadPmu(const YamlEntry& entry, bool is_new, int cpus, PmuModel& pmu) {
  uint32_t type = Raw(pmu.type);
  const auto read_events = [&](const YamlNode& node) -> Result<void> {
    for (const YamlEntry& event : PERFRIG_TRY(node.Entries())) {
      std::erase_if(pmu.events, [&](const PmuEventModel& old) { return old.name == event.name; });
      pmu.events.push_back(PERFRIG_TRY(ReadEvent(event)));
    }
    return {};
  };
  std::vector<YamlField> keys = {Required("type", type),
                                 Optional("cpus", pmu.cpus),
                                 Required("counters", pmu.counters),
                                 Required("event_mask", pmu.event_mask),
                                 Optional("max_precise", pmu.max_precise),
                                 Optional("branch_records", pmu.branch_records),
                                 Optional("format", Texts(pmu.formats)),
                                 Optional("caps", Texts(pmu.caps)),
                                 Required("events", read_events)};
  for (YamlField& key : keys) key.required &= is_new;
  PERFRIG_TRY(ReadMap(entry.value, keys));
  pmu.type = EventType{type};
  if (pmu.type != EventType::kRaw && pmu.type <= EventType::kBreakpoint) {
    return entry.value.Find("type")->Fail("a core PMU's type is 4, or 6 and above");
  }
  for (const Cpu cpu : pmu.cpus) {
    if (Raw(cpu) >= 0 && Raw(cpu) < cpus) continue;
    return entry.value.Find("cpus")->Fail(fmt::format("the machine has no CPU {}", cpu));
  }
  PERFRIG_TRY(CheckFileName(entry.key, pmu.name));
  for (const auto* files : {&pmu.formats, &pmu.caps}) {
    for (const auto& [name, text] : *files) PERFRIG_TRY(CheckFileName(entry.key, name));
  }
  return {};
}

Result<void> ReadPmus(const YamlNode& node, HardwareModel& model) {
  for (const YamlEntry& entry : PERFRIG_TRY(node.Entries())) {
    auto pmu = std::ranges::find(model.pmus, entry.name, &PmuModel::name);
    const bool is_new = pmu == model.pmus.end();
    if (is_new) pmu = model.pmus.insert(pmu, {.name = entry.name});
    PERFRIG_TRY(ReadPmu(entry, is_new, model.cpus, *pmu));
    for (const PmuModel& other : model.pmus) {
      if (&other == &*pmu || other.type != pmu->type) continue;
      return entry.key.Fail(other.name + " has the same type");
    }
  }
  return {};
}

Result<void> ReadCpus(const YamlNode& node, HardwareModel& model) {
  model.cpus = PERFRIG_TRY(node.Number<int>());
  if (model.cpus >= 1 && model.cpus <= kMostCpus) return {};
  return node.Fail(fmt::format("a machine has 1 to {} CPUs", kMostCpus));
}

Result<void> ReadFiles(const YamlNode& node, HardwareModel& model) {
  PERFRIG_TRY(Texts(model.files)(node));
  for (const auto& [path, text] : model.files) PERFRIG_TRY(CheckFilePath(node, path));
  return {};
}

Result<void> ReadHost(const YamlNode& node, HostPolicy& host) {
  const auto read_seccomp = [&](const YamlNode& name) -> Result<void> {
    host.seccomp_errno =
        PERFRIG_TRY(name.OneOf("errno", {"EPERM", "ENOSYS"})) == 0 ? EPERM : ENOSYS;
    return {};
  };
  return ReadMap(node,
                 {Optional("privileged", host.privileged), Optional("paranoid", host.paranoid),
                  Optional("seccomp", read_seccomp), Optional("watchdog", host.watchdog),
                  Optional("lockable_kb", host.lockable_kb)});
}

Result<HardwareModel> ReadModel(const YamlNode& root) {
  HardwareModel model;
  const auto read_architecture = [&](const YamlNode& node) -> Result<void> {
    model.architecture =
        static_cast<Architecture>(PERFRIG_TRY(node.OneOf("architecture", {"x86-64", "arm64"})));
    return {};
  };
  std::vector<YamlField> keys = HardwareChangeKeys(model);
  keys.insert(keys.begin(),
              {Required("hardware", model.name), Optional("description", model.description),
               Optional("architecture", read_architecture), Optional("vendor", model.vendor),
               Optional("host", [&](const YamlNode& node) { return ReadHost(node, model.host); })});
  std::ranges::find(keys, "cpus", &YamlField::key)->required = true;
  PERFRIG_TRY(ReadMap(root, keys));
  return model;
}

}  // namespace

std::vector<YamlField> HardwareChangeKeys(HardwareModel& model) {
  return {Optional("cpus", [&](const YamlNode& node) { return ReadCpus(node, model); }),
          Optional("pmus", [&](const YamlNode& node) { return ReadPmus(node, model); }),
          Optional("files", [&](const YamlNode& node) { return ReadFiles(node, model); })};
}

Result<std::vector<HardwareModel>> LoadHardwareModels(const FixtureFiles& fixtures) {
  std::vector<HardwareModel> models;
  for (const YamlNode& root : fixtures.Documents(FixtureKind::kHardware)) {
    HardwareModel model = PERFRIG_TRY(ReadModel(root));
    for (const HardwareModel& earlier : models) {
      if (earlier.name == model.name) return root.Find("hardware")->Fail("this name is taken");
    }
    models.push_back(std::move(model));
  }
  return models;
}

Result<HardwareModel> FindHardwareModel(const FixtureFiles& fixtures, std::string_view name) {
  if (name.empty()) name = kDefaultHardware;
  std::vector<std::string> names;
  for (const YamlNode& root : fixtures.Documents(FixtureKind::kHardware)) {
    names.push_back(PERFRIG_TRY(root.Find("hardware")->Text()));
    if (names.back() == name) return ReadModel(root);
  }
  return Fail("{}", UnknownWordMessage("hardware model", name, names));
}

Result<HardwareModel> LoadHardwareModel(const std::vector<std::string>& paths,
                                        std::string_view name) {
  if (paths.empty()) {
    std::vector<FixtureFile> models;
    for (const auto& [path, text] : kShippedFixtures) {
      if (path.find("hardware/") != path.npos)
        models.push_back({std::string(path), std::string(text), true});
    }
    if (auto model = FindHardwareModel(PERFRIG_TRY(FixtureFiles::Of(models)), name)) return model;
  }
  return FindHardwareModel(PERFRIG_TRY(FixtureFiles::Load(paths)), name);
}

}  // namespace perfrig
