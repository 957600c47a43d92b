// What `perfrig check` can find in a recording.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace perfrig {

enum class Severity : uint8_t {
  kError,    // No correct recorder writes this.
  kWarning,  // The recording is sound, but misses something.
  kNote,
};

std::string_view SeverityName(Severity severity);

// One for each code that occurs, with the place and the words of its first occurrence.
struct Finding {
  std::string_view code;
  Severity severity{};
  std::string file;  // Which of a directory's files.
  uint64_t offset = 0;
  uint64_t count = 1;
  std::string message;
};

struct CheckReport {
  bool sound() const;
  // A line for each finding, then one of totals.
  std::string ToString() const;

  uint64_t records = 0;
  uint64_t samples = 0;  // SAMPLE records, whatever their state.
  uint64_t lost_records = 0;
  uint64_t lost_samples = 0;
  uint64_t throttles = 0;
  std::vector<Finding> findings;  // The gravest first, and then by offset.
};

// A kind of finding. Its code is stable, and docs/recordings.md explains each.
struct Rule {
  std::string_view code;
  Severity severity = Severity::kError;
};

class Findings {
 public:
  // `describe` gives the message, and is called only the first time.
  template <typename Describe>
  void Add(const Rule& rule, uint64_t offset, Describe describe) {
    if (!CountAgain(rule)) all_.push_back({rule.code, rule.severity, "", offset, 1, describe()});
  }

  std::vector<Finding> Take();

 private:
  bool CountAgain(const Rule& rule);

  std::vector<Finding> all_;
};

}  // namespace perfrig
