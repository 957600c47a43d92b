#include "harness/core/perfdata/reader.h"

#include "harness/core/abi/framing.h"
#include "harness/core/perfdata/horizons.h"

namespace perfrig {
namespace {

// So many records waiting with no round marker in sight suggest that there are none.
constexpr size_t kRecordsWithoutRounds = 8 * kRecordsPerBlock;
// A pipe's events and features come before its first sample, and within this many bytes.
constexpr uint64_t kLongestPreamble = uint64_t{32} << 20;

}  // namespace

// Turns the recording into batches of keys, in the order in which they are to be handed out.
class Reader::Source {
 public:
  Recording& recording() { return recording_; }

  void Start(RecordOrder order) {
    const Metadata& metadata = recording_.metadata();
    // Like perf, leave the samples in place if the records between them have no time.
    const bool timed = metadata.container == Container::kPipe || metadata.events.empty() ||
                       metadata.events.front().attr.sample_id_all;
    sorts_ = order == RecordOrder::kTime && timed;
    for (const Recording::Part& part : recording_.parts()) {
      lanes_.push_back({RecordScanner(part.input, metadata.order, memory_)});
    }
    if (sorts_ && lanes_.size() > 1) LookAhead();
    while (metadata.container == Container::kPipe && !met_sample_ && !met_round_ && !ended_ &&
           lanes_[0].scanner.offset() < kLongestPreamble) {
      Scan();
    }
  }

  // Empty at the end. The previous batch's records are gone.
  std::span<const RecordKey> NextBatch() {
    if (std::exchange(handed_out_, true)) ready_.clear();
    while (ready_.empty() && !ended_) {
      memory_.Reclaim(sorter_.size() == 0 ? UINT64_MAX : released_up_to_);
      Scan();
    }
    return ready_;
  }

 private:
  struct Lane {
    // No record that is still to be scanned is older than this.
    uint64_t Horizon() const {
      const size_t block = scanned / kRecordsPerBlock;
      return block < horizons.size() ? horizons[block] : UINT64_MAX;
    }

    RecordScanner scanner;
    std::vector<uint64_t> horizons;
    size_t scanned = 0;
    bool ended = false;
  };

  Lane* OldestLane() {
    Lane* oldest = nullptr;
    for (Lane& lane : lanes_) {
      if (!lane.ended && (oldest == nullptr || lane.Horizon() < oldest->Horizon())) oldest = &lane;
    }
    return oldest;
  }

  void Scan() {
    Lane* lane = OldestLane();
    if (lane == nullptr) {
      Release(UINT64_MAX);
      ended_ = true;
      return;
    }
    ScanBlock(*lane);
    if (memory_.needs_seal()) Seal();
    if (!looked_ahead_ && !met_round_ && sorter_.size() >= kRecordsWithoutRounds) LookAhead();
    // Waiting for the keys to double keeps the cost of merging them again and again linear.
    if (has_horizons_ && sorter_.size() >= 2 * kept_) {
      if (const Lane* next = OldestLane(); next != nullptr && next->Horizon() > 0) {
        Release(next->Horizon() - 1);
      }
    }
  }

  // Stops at the end of a block or a round, or when there is memory to be reclaimed.
  void ScanBlock(Lane& lane) {
    const ByteOrder order = recording_.metadata().order;
    EventTable& events = recording_.events();
    do {
      const std::byte* at = lane.scanner.Next();
      if (at == nullptr) [[unlikely]]
        return EndLane(lane);
      ++lane.scanned;
      const RecordView record = RecordAt(at, order);
      if (!IsKernelRecord(record.type)) [[unlikely]] {
        const bool round = record.type == RecordType::kFinishedRound;
        if (round) EndRound();
        recording_.Learn(record, lane.scanner);
        ready_.push_back({0, at, lane.scanner.offset(), 0});
        if (round) return;
        continue;
      }
      met_sample_ |= record.type == RecordType::kSample;
      const EventSlot slot = events.Find(record);
      const uint64_t time = slot != 0 ? TimeOf(record, events.slots()[slot]->layout) : 0;
      const RecordKey key{time, at, lane.scanner.offset(), slot};
      if (sorts_ && time != 0 && time != UINT64_MAX) {
        sorter_.Add(key);
      } else {
        ready_.push_back(key);
      }
    } while (lane.scanned % kRecordsPerBlock != 0 && !memory_.needs_seal());
  }

  // Every ring was drained after the previous marker, so nothing to come is older than what had
  // been seen by then.
  void EndRound() {
    met_round_ = true;
    if (sorter_.size() == 0 || lanes_.size() > 1) return;
    const uint64_t newest = sorter_.newest();
    Release(std::exchange(newest_of_last_round_, newest));
  }

  void EndLane(Lane& lane) {
    lane.ended = true;
    std::vector<Damage>& damage = recording_.metadata().damage;
    if (lane.scanner.damage()) damage.insert(damage.begin(), *lane.scanner.damage());
  }

  void LookAhead() {
    looked_ahead_ = true;
    has_horizons_ = true;
    for (size_t i = 0; i < lanes_.size(); ++i) {
      auto horizons = FindHorizons(recording_.parts()[i].input, recording_);
      has_horizons_ &= horizons.has_value();
      if (horizons) lanes_[i].horizons = std::move(*horizons);
    }
  }

  // What is sealed now waits for a later release, even if older records have just been released.
  void Seal() {
    memory_.Seal(sorter_.size() == 0 ? 0 : std::max(sorter_.newest(), released_up_to_ + 1));
  }

  void Release(uint64_t limit) {
    sorter_.Release(limit, ready_);
    released_up_to_ = limit;
    kept_ = sorter_.size();
  }

  Recording recording_;
  RecordMemory memory_;
  std::deque<Lane> lanes_;
  TimeSorter sorter_;
  std::vector<RecordKey> ready_;
  uint64_t newest_of_last_round_ = 0;
  uint64_t released_up_to_ = 0;
  size_t kept_ = 0;  // How many keys the last release left.
  bool sorts_ = false;
  bool met_sample_ = false;
  bool met_round_ = false;
  bool looked_ahead_ = false;
  bool has_horizons_ = false;
  bool handed_out_ = false;
  bool ended_ = false;
};

Result<Reader> Reader::Open(const std::string& path, RecordOrder order) {
  auto source = std::make_unique<Source>();
  PERFRIG_TRY(source->recording().Open(path));
  source->Start(order);
  return Reader(std::move(source));
}

Result<Reader> Reader::FromBytes(Bytes bytes, RecordOrder order) {
  auto source = std::make_unique<Source>();
  PERFRIG_TRY(source->recording().Open(bytes));
  source->Start(order);
  return Reader(std::move(source));
}

Reader::Reader(std::unique_ptr<Source> source) : source_(std::move(source)) {
  entry_.view.order = metadata().order;
}
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

bool Reader::Refill() {
  const std::span<const RecordKey> batch = source_->NextBatch();
  next_ = batch.data();
  end_ = next_ + batch.size();
  events_ = source_->recording().events().slots();
  return !batch.empty();
}

Result<void> Reader::status() const {
  for (const Damage& damage : metadata().damage) {
    if (damage.kind < Damage::Kind::kFeature) return Failure(Locate(damage.error));
  }
  return {};
}

const Metadata& Reader::metadata() const { return source_->recording().metadata(); }

const Event* Reader::FindEvent(EventId id) const {
  const EventTable& events = source_->recording().events();
  return events.slots()[events.Find(id)];
}

std::pair<std::string, uint64_t> Reader::PlaceOf(uint64_t offset) const {
  return source_->recording().PlaceOf(offset);
}

Error Reader::Locate(Error error) const {
  const auto [name, offset] = PlaceOf(error.offset.value_or(0));
  if (error.offset) error.offset = offset;
  return name.empty() ? error : InContext(name, std::move(error)).value();
}

}  // namespace perfrig
