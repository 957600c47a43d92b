// Finds out which capabilities this machine has. Each is probed once, in a process of its own.
#pragma once

#include <map>

#include "runner/schedule/job_pool.h"
#include "runner/schedule/plan.h"

namespace perfrig {

// A capability that is not present.
struct Lack {
  std::vector<std::string> capabilities;  // The one at fault, then those that rest on it.
  Availability availability;
};

class CapabilityProbes {
 public:
  // Fills in the fixtures in `options`, and the path and version of perf when it probes that.
  CapabilityProbes(const Catalog& catalog, PlanOptions& options)
      : catalog_(catalog), options_(options) {
    options_.settings.fixtures = &catalog.fixtures();
  }

  // Probes all that the cases need.
  Result<void> Probe(const std::vector<const Case*>& cases, RunObserver& observer);

  // Each need of a probed case that is not met.
  std::vector<Lack> LacksOf(const Case& entry) const;

  // The names of the probed capabilities that every probed subject has.
  std::vector<std::string> Present() const;

  // As perf printed it; empty if it was not probed.
  const std::string& perf_version() const { return perf_version_; }

 private:
  using Key = std::pair<std::string, Subject>;

  // `needs`, after the subject's own capability, as far as they are defined on the subject.
  std::vector<Key> KeysOf(const std::vector<std::string>& needs, Subject subject) const;
  std::vector<Key> NeedsOf(const Key& key) const;
  void Want(const Key& key);
  void StartThoseReady(JobPool& pool, RunObserver& observer);
  void Record(const Key& key, const CaseResult& result);
  JobPool::Entry EntryFor(const Key& key, JobPool& pool, RunObserver& observer);

  const Catalog& catalog_;
  PlanOptions& options_;
  std::vector<Key> waiting_;
  std::map<Key, Lack> found_;  // Present ones too.
  std::string perf_version_;
};

}  // namespace perfrig
