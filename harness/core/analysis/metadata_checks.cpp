#include "harness/core/analysis/metadata_checks.h"

#include <algorithm>
#include <unordered_map>

namespace perfrig {
namespace {

constexpr Rule kSectionOverlap{"section-overlap"};
constexpr Rule kBadBuildIds{"bad-build-id-table"};
constexpr Rule kDuplicateId{"duplicate-id"};
constexpr Rule kAmbiguousEvents{"ambiguous-events"};
constexpr Rule kBadGroup{"bad-group"};
constexpr Rule kEventDescMismatch{"event-desc-mismatch", Severity::kWarning};
constexpr Rule kUnknownSampleBits{"unknown-sample-bits", Severity::kWarning};
constexpr Rule kUnknownFeature{"unknown-feature", Severity::kNote};

Rule RuleFor(Damage::Kind kind, const Metadata& metadata) {
  // Other recorders have their own idea of some features. perf always writes its version.
  const bool by_perf = !metadata.features.perf_version.value_or("").empty();
  using enum Damage::Kind;
  // clang-format off
  switch (kind) {
    case kTruncated: return {"truncated"};
    case kUnfinished: return {"unfinished"};
    case kFraming: return {"bad-framing"};
    case kCompression: return {"bad-compression"};
    case kUnreadable: return {"unreadable"};
    case kSection: return kSectionOverlap;
    case kToolRecord: return {"bad-tool-record"};
    case kBuildIds: return kBadBuildIds;
    case kOverwritten: return {"overwritten-feature", Severity::kWarning};
    case kFeature: break;
  }
  // clang-format on
  return by_perf ? Rule{"bad-feature"} : Rule{"foreign-feature", Severity::kWarning};
}

uint64_t OffsetOf(Feature feature, const Metadata& metadata) {
  const auto found = metadata.feature_sections.find(feature);
  return found == metadata.feature_sections.end() ? 0 : found->second.offset;
}

void CheckEvents(const Metadata& metadata, Findings& findings) {
  std::unordered_map<EventId, uint32_t> owners;
  for (const Event& event : metadata.events) {
    for (const EventId id : event.ids) {
      const uint32_t owner = owners.emplace(id, event.index).first->second;
      if (owner == event.index || id == EventId{}) continue;
      findings.Add(kDuplicateId, event.offset, [&] {
        return fmt::format("id {} belongs to both {} and {}", id, metadata.events[owner].name,
                           event.name);
      });
    }
    const SampleLayout& first = metadata.events.front().layout;
    if (event.layout.sample_id_offset != first.sample_id_offset ||
        event.layout.trailer_id_offset != first.trailer_id_offset) {
      findings.Add(kAmbiguousEvents, event.offset, [&] {
        return fmt::format("{} and the first event keep their ids in different places", event.name);
      });
    }
    if (const SampleType unknown = event.attr.sample_type.Without(kAllSampleFields);
        !unknown.empty()) {
      findings.Add(kUnknownSampleBits, event.offset, [&] {
        return fmt::format("{} has sample_type bits {:#x}, whose fields are not decoded",
                           event.name, unknown.bits());
      });
    }
  }
}

void CheckDescriptions(const Metadata& metadata, Findings& findings) {
  const size_t events = metadata.events.size();
  const size_t described = metadata.features.event_descriptions.size();
  if (described != 0 && described != events) {
    findings.Add(kEventDescMismatch, OffsetOf(Feature::kEventDesc, metadata), [&] {
      return fmt::format("EVENT_DESC describes {} events, but there are {}", described, events);
    });
  }
  uint64_t free = 0;
  for (const EventGroup& group : metadata.features.groups) {
    const uint64_t end = uint64_t{group.leader} + group.members;
    if (group.leader < std::exchange(free, end) || end > events) {
      findings.Add(kBadGroup, OffsetOf(Feature::kGroupDesc, metadata), [&] {
        return fmt::format(
            "a group of {} from event {} does not fit among the {} events and their other groups",
            group.members, group.leader, events);
      });
    }
  }
}

void CheckBuildIds(const Metadata& metadata, Findings& findings) {
  for (const BuildIdEntry& entry : metadata.features.build_ids) {
    if (!entry.path.empty()) continue;
    findings.Add(kBadBuildIds, OffsetOf(Feature::kBuildId, metadata),
                 [] { return "a row of the build-id table has no path"; });
  }
}

void CheckSections(const Metadata& metadata, Findings& findings) {
  std::vector<std::pair<Feature, FileSection>> sections;
  for (const auto& row : metadata.feature_sections) {
    if (row.second.size != 0 && metadata.container != Container::kPipe) sections.emplace_back(row);
    if (!FeatureName(row.first).empty()) continue;
    findings.Add(kUnknownFeature, row.second.offset,
                 [&] { return fmt::format("feature {} is not one of perf's", Raw(row.first)); });
  }
  std::sort(sections.begin(), sections.end(),
            [](auto& a, auto& b) { return a.second.offset < b.second.offset; });
  for (size_t i = 1; i < sections.size(); ++i) {
    const FileSection& before = sections[i - 1].second;
    if (before.offset + before.size <= sections[i].second.offset) continue;
    findings.Add(kSectionOverlap, sections[i].second.offset, [&] {
      return fmt::format("features {} and {} overlap", Raw(sections[i - 1].first),
                         Raw(sections[i].first));
    });
  }
}

}  // namespace

void CheckMetadata(const Metadata& metadata, Findings& findings) {
  for (const Damage& damage : metadata.damage) {
    findings.Add(RuleFor(damage.kind, metadata), damage.error.offset.value_or(0),
                 [&] { return damage.error.message; });
  }
  CheckEvents(metadata, findings);
  CheckDescriptions(metadata, findings);
  CheckBuildIds(metadata, findings);
  CheckSections(metadata, findings);
}

}  // namespace perfrig
