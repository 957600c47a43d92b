#include "harness/core/record/record_tally.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "harness/core/abi/framing.h"
#include "harness/core/symbols/elf_file.h"

namespace perfrig {

Result<void> RecordTally::Add(Bytes records) {
  while (const std::optional<RecordView> view = TakeRecord(records)) {
    view->type == RecordType::kSample ? AddSample(*view) : AddRare(*view);
  }
  if (records.empty()) return {};
  return Fail("the kernel wrote a record of an impossible size, {} bytes", ClaimedSize(records));
}

void RecordTally::AddSample(const RecordView& view) {
  ++samples_;
  if (!time_offset_ || *time_offset_ + sizeof(uint64_t) > view.body.size()) return;
  const auto time = Load<uint64_t>(&view.body[*time_offset_], view.order);
  times_ = {std::min(times_.first, time), std::max(times_.last, time)};
}

void RecordTally::AddRare(const RecordView& view) {
  if (view.type == RecordType::kThrottle) ++throttles_;
  if (view.type != RecordType::kLost && view.type != RecordType::kMmap2) return;
  // Neither needs its trailer, so which event wrote it does not matter.
  const auto record = DecodeRecord(SampleLayout(), view);
  if (!record) return;
  if (const auto* lost = record->As<LostRecord>()) lost_ += lost->lost;
  if (const auto* map = record->As<Mmap2Record>()) AddMap(*map);
}

void RecordTally::AddMap(const Mmap2Record& map) {
  if ((map.protection & PROT_EXEC) == 0 || map.inode == 0 || seen_paths_.contains(map.path)) return;
  const std::string path(map.path);
  seen_paths_.insert(path);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || status.st_ino != map.inode) return;
  const auto file = ElfFile::Open(path);
  const BuildId id = file ? file->ReadBuildId() : BuildId();
  if (id.empty()) return;
  build_ids_.push_back(
      {.build_id = id.bytes().substr(0, Mmap2Record::kLongestBuildId), .path = path});
}

std::optional<SampleTimes> RecordTally::sample_times() const {
  return times_.first <= times_.last ? std::optional(times_) : std::nullopt;
}

}  // namespace perfrig
