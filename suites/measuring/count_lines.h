// What `stat` prints, in one form for its table, its CSV and its JSON.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace perfrig {

enum class StatForm { kTable, kCsv, kJson };

// The flag that asks for it.
std::string_view FlagOf(StatForm form);

// As printed. A field that the line lacks is empty.
struct CountLine {
  std::string place;  // "CPU1", "S0-D0-C1" or the time of an interval.
  std::string cpus;   // How many are in that place.
  std::string value;
  std::string unit;
  std::string event;
  std::string noise;  // A percentage.
  std::string running_time;
  std::string running_percent;
  std::string metric;
  std::string metric_unit;
};

// What stands before the value in each line.
enum class StatPlace { kNone, kName, kNameAndCpus };

// Lines that have only a further metric, and the lines around a table, are left out.
std::vector<CountLine> ParseCountLines(std::string_view text, StatForm form,
                                       StatPlace place = StatPlace::kNone);

// Whether `printed` is `value`, rounded either way to as many decimals as it has.
bool IsPrinted(double value, const std::string& printed);

}  // namespace perfrig
