#include "runner/commands/catalog_options.h"

#include <absl/strings/str_split.h>

#include "runner/schedule/perf_probe.h"

namespace perfrig {

Result<Catalog> LoadCatalog(FixtureFiles fixtures, const Settings& settings) {
  Registry registry = Registry::Global();
  registry.Add(PerfCapability());
  return Catalog::Build(std::move(registry), std::move(fixtures), settings);
}

std::vector<Option> CatalogOptions::Options() {
  const auto add_subjects = [this](const std::string& list) -> Result<void> {
    for (const std::string& name : std::vector<std::string>(absl::StrSplit(list, ','))) {
      selection.on |= PERFRIG_TRY(ParseSubject(name));
    }
    return {};
  };
  const auto set_shard = [this](const std::string& text) -> Result<void> {
    shard = PERFRIG_TRY(Shard::Parse(text));
    return {};
  };
  return {
      {"PATTERN", &selection.patterns, "A glob over ids, or a suite's name (default: every case)"},
      {"--on", add_subjects, "Subjects: core, mock, perf, kernel, tool (default: all)", "LIST"},
      {"--tag", &selection.tags, "Only cases with this tag", "TAG"},
      {"--skip", &selection.skips, "Leave out the cases that match", "PATTERN"},
      {"--shard", set_shard, "Only part I of N, counted from 1", "I/N"},
      {"--fixtures", &fixtures, "Add your own YAML, a file or a folder", "PATH"},
      {"--adapter", NotEmpty(settings.adapter), "Add cases on the reader that this adapter drives",
       "NAME"},
      {"--recordings", NotEmpty(settings.recordings),
       "Add a case for each perf.data in this folder", "DIR"},
  };
}

Result<Catalog> CatalogOptions::Load() const {
  return LoadCatalog(PERFRIG_TRY(FixtureFiles::Load(fixtures)), settings);
}

}  // namespace perfrig
