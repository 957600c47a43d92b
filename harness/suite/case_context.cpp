#include "harness/suite/case_context.h"

#include <algorithm>
#include <filesystem>

namespace perfrig {

const std::string& CaseContext::Folder() {
  std::error_code reported_by_first_use;
  std::filesystem::create_directories(folder_, reported_by_first_use);
  return folder_;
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

}  // namespace perfrig
