// Two cases for each recording in the folder that --recordings names.
#include <algorithm>
#include <filesystem>
#include <map>

#include "harness/core/analysis/check.h"
#include "harness/core/base/mapped_file.h"
#include "harness/core/base/text.h"
#include "harness/core/perfdata/file_header.h"
#include "harness/suite/define.h"
#include "suites/recordings/script_comparison.h"

namespace perfrig {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSuite = "recordings";
constexpr double kTimeout = 300;  // A user's recordings may be large.
constexpr size_t kLongestStem = 150;

DEFINE_SUITE(recordings, "Real recordings are sound, and perf and core read them alike",
             .on = kCore | kPerf);

// By its content, or by its name, so that one whose start is damaged is not passed over.
bool IsRecording(const fs::path& path) {
  const Result<MappedFile> file = MappedFile::Open(path);
  Metadata metadata;
  return path.filename().string().ends_with("perf.data") ||
         (file && ReadSignature(file->bytes(), metadata));
}

Result<std::vector<fs::path>> FindRecordings(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code not_there;
    const bool is_folder = entry->is_directory(not_there);
    if (is_folder ? fs::exists(entry->path() / "data.0", not_there) : IsRecording(entry->path())) {
      found.push_back(entry->path());
      entry.disable_recursion_pending();
    }
  }
  if (error) return FailErrno("--recordings: " + folder.string(), error.value());
  if (found.empty()) return Fail("--recordings: {} holds no perf.data", folder.string());
  std::sort(found.begin(), found.end());
  return found;
}

// Paths that differ only in punctuation, or past the longest name, are told apart by a checksum.
std::string Stem(const std::string& relative, bool with_checksum) {
  std::string stem = relative.substr(0, kLongestStem);
  std::replace_if(
      stem.begin(), stem.end(), [](char c) { return std::isalnum(static_cast<uint8_t>(c)) == 0; },
      '_');
  uint32_t checksum = 0;
  for (const char c : relative) checksum = checksum * 131 + static_cast<uint8_t>(c);
  return with_checksum ? fmt::format("{}_{:08x}", stem, checksum) : stem;
}

void ExpectSound(CaseContext& context, const std::string& path) {
  context.AddHint("inspect", ShellQuote({"perfrig", "check", path}));
  const CheckReport report = ASSERT_OK(CheckRecording(path));
  for (const Finding& finding : report.findings) {
    if (finding.severity != Severity::kError) continue;
    ADD_FAILURE() << fmt::format("at offset {:#x}: {} [{}]", finding.offset, finding.message,
                                 finding.code);
  }
}

Result<void> AddCases(const FixtureFiles& /*fixtures*/, const Settings& settings,
                      Registry& registry) {
  if (settings.recordings.empty()) {
    registry.Add(CaseDefinition{
        kSuite, "of_a_folder", "", {.on = kCore}, {__FILE__, __LINE__}, [](CaseContext& context) {
          context.Skip({"no folder of recordings is named", "pass --recordings DIR"});
        }});
    return {};
  }
  const fs::path folder = fs::absolute(settings.recordings);
  const std::vector<fs::path> paths = PERFRIG_TRY(FindRecordings(folder));
  std::map<std::string, int> uses;
  for (const fs::path& path : paths) ++uses[Stem(path.lexically_relative(folder), false)];
  for (const fs::path& path : paths) {
    const std::string relative = path.lexically_relative(folder);
    const std::string stem = Stem(relative, uses[Stem(relative, false)] > 1);
    registry.Add(CaseDefinition{kSuite,
                                stem + "_is_sound",
                                relative,
                                {.on = kCore, .timeout = kTimeout},
                                {path},
                                [path](CaseContext& context) { ExpectSound(context, path); }});
    registry.Add(CaseDefinition{kSuite,
                                stem + "_reads_alike",
                                relative,
                                {.on = kPerf, .timeout = kTimeout},
                                {path},
                                [path](CaseContext& context) {
                                  ToolRig rig(context);
                                  CompareWithCore(rig, path);
                                }});
  }
  return {};
}

const bool kAdded = Registry::Global().AddSource(AddCases);

}  // namespace
}  // namespace perfrig
