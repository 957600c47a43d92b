// The JSON forms of `check`, `report --stats` and `report --header-only`. Each is one object and a
// newline. Bytes that are not UTF-8 become U+FFFD.
#pragma once

#include "harness/core/analysis/findings.h"
#include "harness/core/analysis/record_stats.h"

namespace perfrig {

std::string CheckJson(const CheckReport& report);
std::string RecordStatsJson(const RecordStats& stats);
std::string HeaderJson(const Metadata& metadata);

}  // namespace perfrig
