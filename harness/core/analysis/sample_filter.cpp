#include "harness/core/analysis/sample_filter.h"

#include <absl/strings/str_split.h>

#include <charconv>

namespace perfrig {
namespace {

Result<uint64_t> ParseSeconds(const std::string& text, uint64_t if_empty) {
  if (text.empty()) return if_empty;
  constexpr size_t kDecimals = 9;
  const size_t point = std::min(text.find('.'), text.size());
  std::string decimals = text.substr(std::min(point + 1, text.size()));
  const bool too_fine = decimals.size() > kDecimals;
  decimals.resize(kDecimals, '0');
  const std::string digits = text.substr(0, point) + decimals;
  uint64_t nanoseconds = 0;
  const auto [end, error] = std::from_chars(&digits.front(), &digits.back() + 1, nanoseconds);
  if (too_fine || error != std::errc() || *end != '\0') {
    return Fail("expected seconds such as 12.000345, found '{}'", text);
  }
  return nanoseconds;
}

bool Admits(const auto& list, const auto& value) { return list.empty() || list.contains(value); }

}  // namespace

Result<std::vector<TimeRange>> ParseTimeRanges(std::string_view text) {
  if (text.find('%') != std::string_view::npos) {
    return Fail("percentages are not supported; give START,STOP in seconds");
  }
  std::vector<TimeRange> ranges;
  const std::vector<std::string> words = absl::StrSplit(std::string(text), ' ', absl::SkipEmpty());
  for (const std::string& word : words) {
    const std::pair<std::string, std::string> ends = absl::StrSplit(word, absl::MaxSplits(',', 1));
    TimeRange range = {PERFRIG_TRY(ParseSeconds(ends.first, 0)),
                       PERFRIG_TRY(ParseSeconds(ends.second, UINT64_MAX))};
    // As in perf, a stop of zero is no stop.
    if (range.last == 0) range.last = UINT64_MAX;
    if (range.last < range.first) return Fail("'{}' stops before it starts", word);
    ranges.push_back(range);
  }
  return ranges;
}

bool SampleFilter::MatchesScope(const Sample& sample) const {
  const auto holds = [&](TimeRange r) { return r.first <= sample.time && sample.time <= r.last; };
  return Admits(cpus, sample.cpu) &&
         (times.empty() || std::any_of(times.begin(), times.end(), holds));
}

bool SampleFilter::MatchesSelection(Machine& machine, const ThreadSample& sampled) const {
  const Thread& thread = sampled.thread;
  if (!Admits(pids, thread.pid) || !Admits(tids, thread.tid) || !Admits(comms, thread.comm())) {
    return false;
  }
  if (dsos.empty() && symbols.empty()) return true;
  const Location code = machine.FindObject(thread, sampled.mode, sampled.sample.ip);
  if (!code.dso) return false;
  if (!Admits(dsos, code.dso->short_name()) && !dsos.contains(code.dso->identity().path)) {
    return false;
  }
  if (symbols.empty()) return true;
  const Symbol* symbol = machine.Resolve(thread, sampled.mode, sampled.sample.ip).symbol;
  return symbol && symbols.contains(symbol->name);
}

}  // namespace perfrig
