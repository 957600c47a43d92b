#include "runner/coverage/gcov.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <filesystem>

#include "harness/core/base/subprocess.h"
#include "harness/core/base/text.h"
#include "runner/results/json_fields.h"
#include "runner/results/printable.h"

namespace perfrig {

// As much of gcov's JSON as we read.
struct GcovLine {
  uint64_t number = 0;
  int64_t count = 0;
};

struct GcovFile {
  std::string path;
  std::vector<GcovLine> lines;
};

struct GcovObject {
  std::string folder;
  std::vector<GcovFile> files;
};

void Describe(auto& io, GcovLine& line) {
  io("line_number", line.number);
  io("count", line.count);
}

void Describe(auto& io, GcovFile& file) {
  io("file", file.path);
  io("lines", file.lines);
}

void Describe(auto& io, GcovObject& object) {
  io.Lenient("current_working_directory", object.folder);
  io("files", object.files);
}

namespace {

namespace fs = std::filesystem;

constexpr size_t kObjectsPerCall = 16;

bool MatchesAny(const std::vector<std::string>& globs, const std::string& path) {
  return std::any_of(globs.begin(), globs.end(), [&](const std::string& given) {
    const std::string glob =
        (given.starts_with('/') ? "" : "*/") + given.substr(0, given.find_last_not_of('/') + 1);
    return MatchesGlob(glob, path) || MatchesGlob(glob + "/*", path);
  });
}

bool IsWanted(const GcovRequest& request, const std::string& path) {
  const bool included = request.include.empty() ? !MatchesAny({"/usr/include", "/usr/lib"}, path)
                                                : MatchesAny(request.include, path);
  return included && !MatchesAny(request.exclude, path);
}

// gcov looks for the counts beside the notes.
Result<std::string> NotesBesideCounts(const std::string& notes, const std::string& prefix) {
  if (prefix.empty()) return notes;
  const fs::path link = prefix + notes;
  std::error_code error;
  fs::create_directories(link.parent_path(), error);
  if (!error) fs::create_symlink(notes, link, error);
  if (error) return FailErrno(link.native(), error.value());
  return link.native();
}

// `text` is gcov's report on one object.
Result<void> AddObject(std::string_view text, const GcovRequest& request, LineCoverage& coverage) {
  const GcovObject object =
      PERFRIG_TRY(InContext("gcov's output", JsonReader::ParseAs<GcovObject>(text)));
  for (const GcovFile& file : object.files) {
    std::error_code gone;
    const std::string path = fs::weakly_canonical(fs::path(object.folder) / file.path, gone);
    if (file.lines.empty() || !IsWanted(request, path)) continue;
    LineCounts& counts = coverage[path];
    // Threads that race on the counters can leave one below zero.
    for (const GcovLine& line : file.lines) counts[line.number] += std::abs(line.count);
  }
  return {};
}

}  // namespace

Result<std::vector<std::string>> FindNotes(const std::string& build) {
  std::vector<std::string> notes;
  std::error_code error;
  const fs::path root = fs::canonical(build, error);
  for (auto entry = error ? fs::recursive_directory_iterator()
                          : fs::recursive_directory_iterator(root, error);
       entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    if (entry->path().extension() == ".gcno") notes.push_back(entry->path());
  }
  if (error) return FailErrno(build, error.value());
  if (notes.empty()) return Fail("{}: no .gcno file; was it built with gcc's --coverage?", build);
  return notes;
}

Result<LineCoverage> ReadGcov(const GcovRequest& request) {
  std::vector<std::string> notes;
  bool any_counts = false;
  for (const std::string& path : request.notes) {
    notes.push_back(PERFRIG_TRY(NotesBesideCounts(path, request.prefix)));
    any_counts |= fs::exists(fs::path(notes.back()).replace_extension(".gcda"));
  }
  if (!any_counts)
    return Fail(
        "nothing wrote counts for that build: is it the one that ran, and in its first place?");

  LineCoverage coverage;
  for (size_t first = 0; first < notes.size(); first += kObjectsPerCall) {
    Program gcov = {{request.program, "--json-format", "--stdout"}};
    for (size_t i = first; i < std::min(notes.size(), first + kObjectsPerCall); ++i)
      gcov.argv.push_back(notes[i]);
    const ProgramOutput output = PERFRIG_TRY(RunProgram(gcov));
    if (!output.status.ok()) return Fail("{} failed: {}", request.program, OneLine(output.err));
    for (const auto line : absl::StrSplit(output.out, '\n', absl::SkipEmpty())) {
      PERFRIG_TRY(AddObject({line.data(), line.size()}, request, coverage));
    }
  }
  if (coverage.empty()) return Fail("no source file of that build is included");
  return coverage;
}

}  // namespace perfrig
