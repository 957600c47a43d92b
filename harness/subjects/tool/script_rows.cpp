#include "harness/subjects/tool/script_rows.h"

#include <absl/strings/str_join.h>

#include "harness/subjects/tool/text_lines.h"

namespace perfrig {
namespace {

// A comm and a symbol may hold blanks, so a line is read from its end.
//
//   COMM PID/TID [CPU] TIME: PERIOD EVENT: ADDR IP SYM+SYMOFF (DSO)
struct Column {
  std::string_view field;
  std::string_view before;
  std::string_view after;
};
constexpr Column kColumnsFromTheEnd[] = {
    {"addr", " ", ""}, {"event", " ", ":"}, {"period", " ", ""}, {"time", " ", ":"},
    {"cpu", "[", "]"}, {"tid", "/", ""},    {"pid", " ", ""},
};

// Moves the text between the last `before` and `after`, which ends the line, into the row.
bool TakeLast(const Column& column, std::string_view& line, SampleRow& row) {
  line = line.substr(0, line.find_last_not_of(' ') + 1);
  const size_t start = line.rfind(column.before);
  if (start == std::string_view::npos || !line.ends_with(column.after)) return false;
  line.remove_suffix(column.after.size());
  SetPrintedValue(column.field, line.substr(start + column.before.size()), row);
  line = line.substr(0, start);
  return true;
}

// "(PATH)", where the path of a file that is gone ends in " (deleted)".
bool TakeFile(std::string_view& line, SampleRow& row) {
  constexpr std::string_view kDeleted = " (deleted))";
  if (!line.ends_with(kDeleted)) return TakeLast({"dso", " (", ")"}, line, row);
  line.remove_suffix(kDeleted.size());
  const bool taken = TakeLast({"dso", " (", ""}, line, row);
  row["dso"] += " (deleted)";
  return taken;
}

// perf pads an address to 16 columns, which no word of a symbol is.
size_t EndOfAddress(std::string_view line) {
  constexpr size_t kWidth = 16;
  for (size_t end = line.size(); end > kWidth; --end) {
    const std::string_view column = line.substr(end - kWidth - 1, kWidth + 1);
    const size_t digits = column.find_first_not_of(' ');
    if ((end == line.size() || line[end] == ' ') && digits > 0 && digits <= kWidth &&
        column.find_first_not_of("0123456789abcdef", digits) == std::string_view::npos) {
      return end;
    }
  }
  return 0;
}

}  // namespace

ScriptRows::ScriptRows(const std::set<std::string>& fields, SampleType sample_type)
    : fields_(fields) {
  if (Has("symoff") || Has("callchain")) fields_.insert("sym");
  if (Has("sym") || Has("dso") || sample_type.Has(SampleField::kIp)) fields_.insert("ip");
  if (Has("tid") || sample_type.Has(SampleField::kTid)) fields_.insert("pid");
}

std::vector<std::string> ScriptRows::Arguments() const {
  std::set<std::string> printed = fields_;
  const bool callchain = printed.erase("callchain");
  std::vector<std::string> arguments = {"script", "-F", absl::StrJoin(printed, ",")};
  if (Has("time")) arguments.emplace_back("--ns");
  if (!callchain) arguments.emplace_back("-G");
  return arguments;
}

bool ScriptRows::TakeLocation(std::string_view& line, SampleRow& row) const {
  if (Has("dso") && !TakeFile(line, row)) return false;
  if (Has("symoff") && !line.ends_with("[unknown]") && !TakeLast({"symoff", "+", ""}, line, row)) {
    return false;
  }
  const size_t end = EndOfAddress(line);
  if (end == 0 || Has("sym") != (end < line.size())) return false;
  if (Has("sym")) row["sym"] = line.substr(end + 1);
  line = line.substr(0, end);
  return TakeLast({"ip", " ", ""}, line, row);
}

bool ScriptRows::ParseHeading(std::string_view line, SampleRow& row) const {
  for (const Column& column : kColumnsFromTheEnd) {
    if (Has(std::string(column.field)) && !TakeLast(column, line, row)) return false;
  }
  const std::string comm = CollapseBlanks(line);
  if (Has("comm")) row["comm"] = comm;
  return Has("comm") || comm.empty();
}

// With callchains, a heading is followed by a line for each frame, which starts with a tab.
Result<std::vector<SampleRow>> ScriptRows::Parse(std::string_view output) const {
  std::vector<SampleRow> rows;
  for (const std::string& printed : NonBlankLines(output)) {
    const bool is_frame = printed[0] == '\t' && !rows.empty();
    const std::string padded = ' ' + printed.substr(is_frame);
    std::string_view line = padded;
    SampleRow row;
    const bool located = Has("ip") && (is_frame || !Has("callchain"));
    if ((located && !TakeLocation(line, row)) || (!is_frame && !ParseHeading(line, row))) {
      return Fail("script printed a line that is not of the fields {}:\n  {}",
                  absl::StrJoin(fields_, ","), printed);
    }
    if (is_frame) {
      AddFrame(row["sym"], rows.back());
      rows.back().merge(row);  // The sample is where its first frame is.
    } else {
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

}  // namespace perfrig
