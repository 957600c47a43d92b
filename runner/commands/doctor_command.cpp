// perfrig doctor: what this host can and cannot test, why, and the remedy.
#include "runner/commands/catalog_options.h"
#include "runner/doctor/diagnosis.h"
#include "runner/reports/output_file.h"
#include "runner/schedule/interruption.h"

namespace perfrig {
namespace {

class DoctorCommand final : public Command {
 public:
  Usage Describe() override {
    Usage usage = {"doctor",
                   "Say what this host can and cannot test, why, and the remedy",
                   cases_.Options(),
                   {"perfrig doctor", "perfrig doctor --tag hardware --on kernel --json",
                    "perfrig doctor --on mock --hardware watchdog"}};
    std::erase_if(usage.options, [](const Option& option) { return option.names == "--shard"; });
    const auto set_json = [this](const std::string& path) -> Result<void> {
      json_ = PERFRIG_TRY(OutputFile::Prepare(path.empty() ? "-" : path));
      return {};
    };
    Settings& settings = cases_.settings;
    Append(usage.options,
           {{.names = "--json",
             .target = set_json,
             .help = "Write JSON to FILE, or to standard output",
             .value_name = "[FILE]",
             .value_is_optional = true},
            {"--perf", NotEmpty(settings.perf), "The perf to look at (default: the one on PATH)",
             "PATH"},
            {"--hardware", &settings.hardware, "The mock kernel's hardware model", "NAME"},
            {"--fault", &settings.faults, "Seed this fault in the mock kernel", "NAME"}});
    return usage;
  }

  Result<ExitCode> Run() override {
    // The other subjects are the same on every host, unless the mock is told to be another.
    const bool about_mock = !cases_.settings.hardware.empty() || !cases_.settings.faults.empty();
    if (cases_.selection.on.empty()) cases_.selection.on = about_mock ? kMock : kPerf | kKernel;
    const Catalog catalog = PERFRIG_TRY(cases_.Load());
    CatchInterruptions();
    const auto diagnosis = Diagnosis::Of(
        {catalog, PERFRIG_TRY(cases_.selection.Apply(catalog)), {.settings = cases_.settings}});
    if (Interrupted()) return ExitCode::kNoVerdict;
    if (!diagnosis) return Failure(diagnosis.error());
    if (!json_ || !json_->is_standard_output()) PERFRIG_TRY(WriteOutput("-", diagnosis->ToText()));
    if (json_) PERFRIG_TRY(json_->Write(diagnosis->ToJson()));
    return diagnosis->any_broken() ? ExitCode::kFailed : ExitCode::kOk;
  }

 private:
  CatalogOptions cases_;
  std::optional<OutputFile> json_;
};

}  // namespace

std::unique_ptr<Command> MakeDoctorCommand() { return std::make_unique<DoctorCommand>(); }

}  // namespace perfrig
