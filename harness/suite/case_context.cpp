#include "harness/suite/case_context.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "harness/core/base/file_descriptor.h"
#include "harness/core/base/files.h"

namespace perfrig {
namespace {

// Each path in it ends in a NUL. It is on disk so as to outlive the case's process.
std::string OutsideList(const std::string& folder) { return folder + ".outside"; }

}  // namespace

const std::string& CaseContext::Folder() {
  std::error_code reported_by_first_use;
  std::filesystem::create_directories(folder_, reported_by_first_use);
  return folder_;
}

Result<void> CaseContext::RemoveAfterCase(const std::string& absolute_path) {
  const FileDescriptor list =
      PERFRIG_TRY(FileDescriptor::Open(OutsideList(folder_), O_WRONLY | O_CREAT | O_APPEND));
  return InContext(OutsideList(folder_), WriteAll(list.get(), absolute_path + '\0'));
}

void CaseContext::AddHint(std::string label, std::string text) {
  notes_.hints.push_back({std::move(label), std::move(text)});
}

void CaseContext::AddMeasurement(Measurement measurement) {
  notes_.measurements.push_back(std::move(measurement));
}

void CaseContext::MarkExercised(std::string item) {
  auto& items = notes_.exercised;
  const auto place = std::lower_bound(items.begin(), items.end(), item);
  if (place == items.end() || *place != item) items.insert(place, std::move(item));
}

void CaseContext::Skip(Obstacle obstacle) { notes_.skip = std::move(obstacle); }

void RemoveFilesOutside(const std::string& folder) {
  const Result<std::string> list = ReadFile(OutsideList(folder));
  if (!list) return;
  std::vector<std::string> paths = absl::StrSplit(*list, '\0');
  paths.pop_back();  // Empty, or a path that a full disk has cut short.
  for (const std::string& path : paths) unlink(path.c_str());
  unlink(OutsideList(folder).c_str());
}

}  // namespace perfrig
