// Results as one page that needs no other file and no network.
#pragma once

#include "runner/results/run_results.h"

namespace perfrig {

// The page holds the results as JSON, and its script puts them in as text, never as markup.
std::string ToHtml(const RunResults& run);

}  // namespace perfrig
