#include "fakes/programs/injection.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstring>

#include "harness/core/base/text.h"
#include "harness/core/events/attr_text.h"

namespace perfrig {
namespace {

using preload::Call;
using Names = std::vector<std::string>;

constexpr std::string_view kCallNames[] = {"exec",  "exit", "work",   "open",  "read",
                                           "ioctl", "mmap", "munmap", "fcntl", "prctl"};
constexpr Call kRefusable[] = {Call::kOpen, Call::kRead,  Call::kIoctl,
                               Call::kMap,  Call::kFcntl, Call::kPrctl};
constexpr int kLastErrno = 133;

// Takes what follows `mark` off the end of `text`.
std::optional<std::string_view> CutAt(char mark, std::string_view& text) {
  const size_t at = text.find(mark);
  if (at == std::string_view::npos) return std::nullopt;
  return std::exchange(text, text.substr(0, at)).substr(at + 1);
}

Result<size_t> IndexOf(std::string_view kind, std::string_view word, const Names& names) {
  const auto found = std::find(names.begin(), names.end(), word);
  if (found == names.end() || word.empty())
    return Fail("{}", UnknownWordMessage(kind, word, names));
  return found - names.begin();
}

Names BitsOf(const AttrField& field) { return absl::StrSplit(field.text, '|'); }

Result<void> CheckField(std::string_view name, std::optional<std::string_view> bit) {
  const std::vector<AttrField> fields =
      AttrFields({.sample_type = SampleType::FromBits(UINT64_MAX),
                  .read_format = ReadFormat::FromBits(UINT64_MAX),
                  .branch_sample_type = BranchSampleType::FromBits(UINT64_MAX)});
  Names names;
  for (const AttrField& field : fields) names.emplace_back(field.name);
  const AttrField& field = fields[PERFRIG_TRY(IndexOf("attr field", name, names))];
  if (!bit) return {};
  if (field.value != UINT64_MAX) return Fail("{} has no named bits", name);
  PERFRIG_TRY(IndexOf("bit", *bit, BitsOf(field)));
  return {};
}

}  // namespace

std::string_view CallName(Call call) { return kCallNames[Raw(call)]; }

Result<Injection> Injection::Parse(std::string_view text) {
  std::optional<std::string_view> error = CutAt('=', text);
  if (!error) return Fail("'{}' is not CALL[:FIELD]=ERRNO[@N]", text);
  Injection injection;
  if (const std::optional<std::string_view> nth = CutAt('@', *error)) {
    injection.nth_ = ParseUnsigned(*nth).value_or(0);
    if (injection.nth_ == 0) return Fail("'{}' is not a call's number, from 1", *nth);
  }
  if (std::optional<std::string_view> field = CutAt(':', text)) {
    const std::optional<std::string_view> bit = CutAt('.', *field);
    PERFRIG_TRY(CheckField(*field, bit));
    injection.field_ = *field;
    injection.bit_ = bit.value_or("");
  }
  Names calls;
  for (const Call call : kRefusable) calls.emplace_back(CallName(call));
  injection.call_ = kRefusable[PERFRIG_TRY(IndexOf("call", text, calls))];
  Names errors = {""};
  for (int number = 1; number <= kLastErrno; ++number) {
    const char* name = strerrorname_np(number);
    errors.emplace_back(name != nullptr ? name : "");
  }
  injection.error_number_ = static_cast<int>(PERFRIG_TRY(IndexOf("errno", *error, errors)));
  return injection;
}

bool Injection::Matches(const Attr* attr) const {
  if (field_.empty()) return true;
  if (attr == nullptr) return false;
  const std::vector<AttrField> fields = AttrFields(*attr);
  return std::any_of(fields.begin(), fields.end(), [&](const AttrField& field) {
    if (field.name != field_ || field.value == 0) return false;
    const Names bits = BitsOf(field);
    return bit_.empty() || std::find(bits.begin(), bits.end(), bit_) != bits.end();
  });
}

int Injection::Apply(Call call, const Attr* attr) {
  if (call != call_ || !Matches(attr)) return 0;
  ++matched_;
  return nth_ == 0 || matched_ == nth_ ? error_number_ : 0;
}

}  // namespace perfrig
