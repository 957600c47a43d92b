#include "harness/core/events/event_terms.h"

#include <algorithm>

#include "harness/core/base/text.h"

namespace perfrig {
namespace {

// A term that every event takes. One with no value has the value "1".
struct CommonTerm {
  std::string_view name;
  Result<void> (*apply)(std::string_view value, EventSpec& event);
  bool needs_value = true;
};

template <bool Frequency>
Result<void> SetRate(std::string_view value, EventSpec& event) {
  event.attr.sample_period = PERFRIG_TRY(ParseNumberBetween(value, 1, INT64_MAX));
  event.attr.freq = Frequency;
  return {};
}

template <std::optional<bool> EventOverrides::*Field, bool Negated = false>
Result<void> SetSwitch(std::string_view value, EventSpec& event) {
  event.overrides.*Field = (PERFRIG_TRY(ParseNumberBetween(value, 0, 1)) == 1) != Negated;
  return {};
}

Result<void> SetName(std::string_view value, EventSpec& event) {
  if (value.empty()) return Fail("the name is empty");
  event.name = value;
  return {};
}

Result<void> SetBranchType(std::string_view value, EventSpec& event) {
  event.attr.branch_sample_type =
      value == "no" ? BranchSampleType() : PERFRIG_TRY(ParseBranchFilter(value));
  return {};
}

Result<void> SetCallGraph(std::string_view value, EventSpec& event) {
  event.overrides.call_graph = PERFRIG_TRY(ParseCallGraph(value));
  return {};
}

Result<void> SetStackSize(std::string_view value, EventSpec& event) {
  event.overrides.stack_size = PERFRIG_TRY(ParseStackSize(value));
  return {};
}

Result<void> SetMaxStack(std::string_view value, EventSpec& event) {
  event.attr.sample_max_stack = PERFRIG_TRY(ParseNumberBetween(value, 0, UINT16_MAX));
  return {};
}

constexpr auto kCommonTerms = std::to_array<CommonTerm>({
    {"name", SetName},
    {"period", SetRate<false>},
    {"freq", SetRate<true>},
    {"branch_type", SetBranchType},
    {"call-graph", SetCallGraph},
    {"stack-size", SetStackSize},
    {"max-stack", SetMaxStack},
    {"time", SetSwitch<&EventOverrides::time>, false},
    {"inherit", SetSwitch<&EventOverrides::inherit>, false},
    {"no-inherit", SetSwitch<&EventOverrides::inherit, true>, false},
    {"overwrite", SetSwitch<&EventOverrides::overwrite>, false},
    {"no-overwrite", SetSwitch<&EventOverrides::overwrite, true>, false},
});

const CommonTerm* FindCommonTerm(std::string_view name) {
  const auto* found = std::find_if(kCommonTerms.begin(), kCommonTerms.end(),
                                   [&](const CommonTerm& term) { return term.name == name; });
  return found == kCommonTerms.end() ? nullptr : found;
}

}  // namespace

std::optional<uint64_t> ParseRawEvent(std::string_view word) {
  if (!word.starts_with('r')) return std::nullopt;
  word.remove_prefix(word.starts_with("r0x") ? 3 : 1);
  return ParseUnsigned(fmt::format("0x{}", word));
}

Result<void> TermApplier::Apply(std::span<const TermSyntax> terms) {
  const TermSyntax* named = nullptr;
  std::vector<TermSyntax> settings;
  for (const TermSyntax& term : terms) {
    if (!PERFRIG_TRY(text_.At(term.name, ApplyNamedEvent(term, terms)))) {
      settings.push_back(term);
    } else if (std::exchange(named, &term) != nullptr) {
      return text_.ErrorAt(term.name, "only one event can be named between the slashes");
    }
  }
  for (const TermSyntax& term : settings) PERFRIG_TRY(ApplySetting(term));
  return {};
}

void TermApplier::SetLegacy(LegacyEvent legacy) {
  event_.attr.type = legacy.type;
  event_.attr.config = legacy.config;
  if (hybrid_ && pmu_ != nullptr && pmu_->is_core()) {
    event_.attr.config |= uint64_t{Raw(pmu_->type())} << kExtendedTypeShift;
  }
}

Result<bool> TermApplier::ApplyNamedEvent(const TermSyntax& term, std::span<const TermSyntax> all) {
  if (pmu_ == nullptr || FindCommonTerm(term.name) != nullptr) return false;
  const bool by_value = term.name == "event" && term.value && !ParseUnsigned(*term.value);
  if (!by_value && (term.value || PERFRIG_TRY(pmu_->FindFormat(term.name)))) return false;
  const std::string_view name = by_value ? *term.value : term.name;
  if (const auto alias = pmu_->FindAlias(name)) {
    PERFRIG_TRY(ApplyAlias(*alias, all));
    return true;
  }
  if (const auto legacy = FindLegacyEvent(name)) {
    const bool software = legacy->type == EventType::kSoftware;
    if (software ? pmu_->type() != EventType::kSoftware : !pmu_->is_core()) return false;
    SetLegacy(*legacy);
    return true;
  }
  const auto raw = ParseRawEvent(name);
  if (raw) event_.attr.config = *raw;
  return raw.has_value();
}

Result<void> TermApplier::ApplyAlias(const PmuAlias& alias, std::span<const TermSyntax> all) {
  for (const std::string_view item : SplitList(alias.terms)) {
    const size_t equals = item.find('=');
    const std::string_view name = item.substr(0, equals);
    const std::string_view value = equals == std::string_view::npos ? "1" : item.substr(equals + 1);
    if (value == "?") {
      if (std::any_of(all.begin(), all.end(), [&](auto& term) { return term.name == name; })) {
        continue;
      }
      return Fail("this event needs a value for '{}'", name);
    }
    if (!PERFRIG_TRY(ApplyFormat(name, value)) && FindCommonTerm(name) == nullptr) {
      return Fail("sysfs defines this event with '{}', which {} has no format for", name,
                  pmu_->name());
    }
  }
  event_.scale = alias.scale;
  event_.unit = alias.unit;
  return {};
}

Result<bool> TermApplier::ApplyFormat(std::string_view name,
                                      std::optional<std::string_view> value) {
  std::optional<PmuFormat> format;
  if (const auto field = FindConfigField(name)) {
    format = {field, {{0, 63}}};
  } else if (pmu_ != nullptr) {
    format = PERFRIG_TRY(pmu_->FindFormat(name));
  }
  if (!format) return false;
  format->Set(event_.attr,
              PERFRIG_TRY(ParseNumberBetween(value.value_or("1"), 0, format->Largest())));
  return true;
}

Result<void> TermApplier::ApplySetting(const TermSyntax& term) {
  const std::string_view place = term.value.value_or(term.name);
  if (const CommonTerm* common = FindCommonTerm(term.name)) {
    if (common->needs_value && !term.value) {
      return text_.ErrorAt(place, fmt::format("'{}' needs a value", term.name));
    }
    return text_.At(place, common->apply(term.value.value_or("1"), event_));
  }
  if (!PERFRIG_TRY(text_.At(place, ApplyFormat(term.name, term.value)))) return Unknown(term);
  return {};
}

Failure TermApplier::Unknown(const TermSyntax& term) const {
  std::vector<std::string> known = {"config", "config1", "config2", "config3"};
  for (const CommonTerm& common : kCommonTerms) known.emplace_back(common.name);
  if (pmu_ != nullptr) {
    for (std::string& name : pmu_->FormatNames()) known.push_back(std::move(name));
    if (!term.value) {
      for (std::string& name : pmu_->AliasNames()) known.push_back(std::move(name));
    }
  }
  return text_.ErrorAt(term.name, UnknownWordMessage("term", term.name, known));
}

}  // namespace perfrig
