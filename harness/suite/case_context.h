// A running case's link to the runner. Rigs are built from it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/suite/settings.h"
#include "harness/suite/subject.h"

namespace perfrig {

// Why something cannot be tested here, as found at run time, and what the user can do about it.
struct Obstacle {
  std::string cause;
  std::string remedy;
};

// A line that is shown under a failure, such as {"inspect", "perf script -i ..."}.
struct Hint {
  std::string label;
  std::string text;
};

// A count beside its known right value, kept in the results whether or not the case passes.
struct Measurement {
  std::string name;
  double expected = 0;
  double measured = 0;
};

// What a case tells the runner besides its assertions.
struct CaseNotes {
  std::optional<Obstacle> skip;
  std::vector<Hint> hints;
  std::vector<Measurement> measurements;
  std::vector<std::string> exercised;
};

class CaseContext {
 public:
  CaseContext(Subject subject, const Settings& settings, std::string folder,
              std::string kept_folder)
      : subject_(subject),
        settings_(settings),
        folder_(std::move(folder)),
        kept_folder_(std::move(kept_folder)) {}

  // For rigs. A case never asks which subject it is on.
  Subject subject() const { return subject_; }
  const Settings& settings() const { return settings_; }

  // A private folder, made on the first call. It is removed after the case, unless the case fails.
  const std::string& Folder();
  // Where the user finds that folder's files after a failure: the path to put in a hint.
  const std::string& kept_folder() const { return kept_folder_; }

  // For a file that cannot be in that folder. The runner removes it however the case ends, even if
  // the runner itself is killed. Call this before making the file.
  Result<void> RemoveAfterCase(const std::string& absolute_path);

  void AddHint(std::string label, std::string text);
  void AddMeasurement(Measurement measurement);
  // Records that the case really used a piece of the ABI, for the coverage report. Rigs call this.
  // `item` is "GROUP.NAME", as abi_items.h lists them.
  void MarkExercised(std::string item);
  // Marks the case as skipped, unless it has failed. The caller then returns. Prefer `.needs`.
  void Skip(Obstacle obstacle);

  const CaseNotes& notes() const { return notes_; }

 private:
  Subject subject_;
  const Settings& settings_;
  std::string folder_;
  std::string kept_folder_;
  CaseNotes notes_;
};

// Removes what the case that had this folder gave to RemoveAfterCase().
void RemoveFilesOutside(const std::string& folder);

}  // namespace perfrig
