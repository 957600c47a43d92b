// Defects of released kernels and perfs, each with the exact wrong result that it gives.
#pragma once

#include <map>

#include "harness/suite/case_result.h"
#include "harness/suite/scope.h"
#include "harness/suite/yaml/fixture_files.h"

namespace perfrig {

class KnownDefects {
 public:
  // `ids` is every case's, sorted.
  static Result<KnownDefects> Load(const FixtureFiles& fixtures,
                                   const std::vector<std::string>& ids);

  // Turns exactly a known wrong result into xfail, and a pass in its place into xpass.
  void Apply(const Platform& platform, CaseResult& result) const;

 private:
  struct Defect {
    bool Explains(const CaseResult& result) const;

    Scope when;
    std::string reason;
    std::string link;
    bool intermittent = false;
    std::vector<std::string> wrong;  // For each failure in turn, lines that it has.
  };

  Result<void> Add(const YamlNode& entry, const std::vector<std::string>& ids, bool shipped);

  std::multimap<std::string, Defect> by_id_;
};

}  // namespace perfrig
