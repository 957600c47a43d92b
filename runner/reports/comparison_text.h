// A comparison for people: what differs in the environment, what changed, and the verdict.
#pragma once

#include "runner/gate/comparison.h"

namespace perfrig {

std::string ComparisonText(const Comparison& comparison);

// For a merge request's comment or a job's summary.
std::string ComparisonMarkdown(const Comparison& comparison);

}  // namespace perfrig
