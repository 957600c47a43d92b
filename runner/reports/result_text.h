// One result in words, for every kind of report.
#pragma once

#include <string>

#include "harness/suite/case_result.h"

namespace perfrig {

// The id, followed by the host if the result names one.
std::string ResultName(const CaseResult& result);

// Each failure with expected beside actual, the case's last output, then the hints.
std::string FailureDetails(const CaseResult& result);

// The status, the id and the place of the first failure, over the indented details.
std::string FailureBlock(const CaseResult& result);

}  // namespace perfrig
