// For files that are slow to make, and that many cases need much the same.
#pragma once

#include <string>

namespace perfrig {

// Beside a case's folder. No other case uses it meanwhile, but the runner may hand it on to a later
// one as it is. So a case has to check whatever it finds there.
inline std::string ReusedFolder(const std::string& case_folder) { return case_folder + ".reused"; }

}  // namespace perfrig
