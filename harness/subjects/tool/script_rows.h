// Sample rows from `perf script`.
#pragma once

#include <set>

#include "harness/core/abi/constants.h"
#include "harness/core/base/result.h"
#include "harness/subjects/tool/sample_row.h"

namespace perfrig {

class ScriptRows {
 public:
  // Also asks for the pid and the ip where every event's `sample_type` has them: they tell a person
  // which sample a row is.
  ScriptRows(const std::set<std::string>& fields, SampleType sample_type);

  // "script" and the options that make it print those fields.
  std::vector<std::string> Arguments() const;
  // A line of another shape is an error.
  Result<std::vector<SampleRow>> Parse(std::string_view output) const;

 private:
  bool Has(const std::string& field) const { return fields_.contains(field); }
  bool ParseHeading(std::string_view line, SampleRow& row) const;
  bool TakeLocation(std::string_view& line, SampleRow& row) const;

  std::set<std::string> fields_;
};

}  // namespace perfrig
