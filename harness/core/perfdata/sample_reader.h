// A recording's records with their samples decoded, as perf's commands see them:
//  - A sample that reads counters becomes one sample for each counter that moved since its last
//    reading, under that counter's event, with the difference as its period.
//  - A sample whose user callchain is deferred waits for it, and comes with the two halves joined.
//  - A sample that does not decode, and a kernel record that has no event, are left out and make
//    status() an error.
#pragma once

#include "harness/core/abi/sample.h"
#include "harness/core/perfdata/reader.h"

namespace perfrig {

class SampleReader {
 public:
  explicit SampleReader(Reader& reader);
  ~SampleReader();

  // As Reader::Next(). If the entry is a SAMPLE, sample() holds it until the next call.
  const Entry* Next();
  const Sample& sample() const { return sample_; }

  // How many SAMPLE records have been decoded so far, however many samples they became.
  uint64_t sample_records() const { return sample_records_; }

  // After the last record: the reader's status, or else the first record that was left out.
  Result<void> status() const;

 private:
  struct Backlog;

  bool Decode(const Entry& entry);
  void LeaveOut(const Entry& entry, Error error);
  bool Hold(const Entry& entry);
  bool SplitByCounter(const Entry& entry);
  void JoinCallchains(const Entry& entry);
  const Entry* NextCounter();
  const Entry* NextFromBacklog();

  Reader& reader_;
  Sample sample_;
  std::unique_ptr<Backlog> backlog_;
  bool has_backlog_ = false;
  uint64_t sample_records_ = 0;
  uint64_t left_out_ = 0;
  Error first_error_;
};

}  // namespace perfrig
