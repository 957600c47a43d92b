#include "runner/schedule/capability_probes.h"

#include <algorithm>

#include "runner/schedule/perf_probe.h"

namespace perfrig {
namespace {

// A probe tells of a broken capability as a skip with this hint.
constexpr const char* kBrokenHint = "broken";
constexpr const char* kProblemHint = "problem";

std::string ProbeId(const std::string& capability, Subject subject) {
  return fmt::format("probe of {}/{}", capability, SubjectName(subject));
}

}  // namespace

std::vector<CapabilityProbes::Key> CapabilityProbes::KeysOf(const std::vector<std::string>& needs,
                                                            Subject subject) const {
  std::vector<Key> keys = {{std::string(SubjectName(subject)), subject}};
  for (const std::string& need : needs) keys.emplace_back(need, subject);
  std::erase_if(keys, [&](const Key& key) { return !catalog_.FindCapability(key.first, subject); });
  return keys;
}

std::vector<CapabilityProbes::Key> CapabilityProbes::NeedsOf(const Key& key) const {
  std::vector<Key> needs =
      KeysOf(catalog_.FindCapability(key.first, key.second)->needs, key.second);
  std::erase(needs, key);
  return needs;
}

void CapabilityProbes::Want(const Key& key) {
  if (found_.contains(key) || std::count(waiting_.begin(), waiting_.end(), key) != 0) return;
  waiting_.push_back(key);
  for (const Key& need : NeedsOf(key)) Want(need);
}

Result<void> CapabilityProbes::Probe(const std::vector<const Case*>& cases, RunObserver& observer) {
  for (const Case* entry : cases) {
    for (const Key& key : KeysOf(entry->traits.needs, entry->subject)) Want(key);
  }
  JobPool pool(options_.jobs);
  StartThoseReady(pool, observer);
  PERFRIG_TRY(pool.Run([&] { observer.OnIdle(); }));
  if (!waiting_.empty()) return Fail("capability '{}' needs itself", waiting_.front().first);
  return {};
}

void CapabilityProbes::StartThoseReady(JobPool& pool, RunObserver& observer) {
  const auto is_known = [&](const Key& key) { return found_.contains(key); };
  const auto is_ready = [&](const Key& key) {
    const std::vector<Key> needs = NeedsOf(key);
    return std::all_of(needs.begin(), needs.end(), is_known);
  };
  for (auto ready = waiting_.begin();
       (ready = std::find_if(waiting_.begin(), waiting_.end(), is_ready)) != waiting_.end();) {
    const Key key = *ready;
    waiting_.erase(ready);
    for (const Key& need : NeedsOf(key)) {
      const Lack& lack = found_.at(need);
      if (lack.availability.present() || is_known(key)) continue;
      found_.emplace(key, lack).first->second.capabilities.push_back(key.first);
    }
    for (const FatalProbe& fatal : options_.fatal_probes) {
      if (fatal.id == ProbeId(key.first, key.second))
        found_[key] = {{key.first}, Availability::Broken(fatal.message)};
    }
    if (!is_known(key)) pool.Add(EntryFor(key, pool, observer));
  }
}

JobPool::Entry CapabilityProbes::EntryFor(const Key& key, JobPool& pool, RunObserver& observer) {
  const CapabilityDefinition& capability = *catalog_.FindCapability(key.first, key.second);
  const std::string id = ProbeId(key.first, key.second);
  const auto body = [&capability](CaseContext& context) {
    const Availability availability = capability.probe(context);
    if (availability.present()) return;
    context.Skip(availability.obstacle);
    context.AddHint(kProblemHint, availability.problem);
    if (availability.state == Availability::State::kBroken) context.AddHint(kBrokenHint, "");
  };
  return {.job = {.id = id,
                  .subject = key.second,
                  .location = capability.location,
                  .body = body,
                  .settings = &options_.settings,
                  .seed = options_.settings.seed,
                  .claims = key.second == kMock ? Resources() : capability.claims,
                  .timeout = options_.TimeoutFor(0)},
          .on_start = [id, &observer] { return observer.OnStart(id), true; },
          .on_result =
              [this, key, &pool, &observer](CaseResult result, const std::string&) {
                if (options_.inspect) options_.inspect(result);
                Record(key, result);
                StartThoseReady(pool, observer);
              }};
}

void CapabilityProbes::Record(const Key& key, const CaseResult& result) {
  Availability availability;
  if (result.status == Status::kSkip)
    availability = Availability::Absent(result.reason, result.remedy);
  if (IsFailure(result.status)) availability = Availability::Broken(result.failures.back().message);
  for (const Hint& hint : result.hints) {
    if (hint.label == kBrokenHint) availability.state = Availability::State::kBroken;
    if (hint.label == kProblemHint) availability.problem = hint.text;
    if (hint.label == kPerfPathHint) options_.settings.perf = hint.text;
    if (hint.label == kPerfVersionHint) {
      perf_version_ = hint.text;
      options_.settings.perf_version = Version::Parse(hint.text);
    }
  }
  found_[key] = {{key.first}, availability};
}

std::vector<std::string> CapabilityProbes::Present() const {
  std::map<std::string, bool> lacking;
  for (const auto& [key, lack] : found_) lacking[key.first] |= !lack.availability.present();
  std::vector<std::string> names;
  for (const auto& [name, lacked] : lacking) {
    if (!lacked) names.push_back(name);
  }
  return names;
}

std::vector<Lack> CapabilityProbes::LacksOf(const Case& entry) const {
  std::vector<Lack> lacks;
  for (const Key& key : KeysOf(entry.traits.needs, entry.subject)) {
    if (!found_.at(key).availability.present()) lacks.push_back(found_.at(key));
  }
  return lacks;
}

}  // namespace perfrig
