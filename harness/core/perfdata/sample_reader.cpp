#include "harness/core/perfdata/sample_reader.h"

#include <deque>
#include <map>
#include <unordered_map>

#include "harness/core/abi/records.h"

namespace perfrig {
namespace {

// A task's samples wait only until it returns to user space, so few ever wait at once.
constexpr size_t kMostWaitingBytes = size_t{256} << 20;

// The cookie that a callchain ends in, in place of its user half.
std::optional<uint64_t> DeferredCookie(const Words& callchain) {
  const size_t size = callchain.size();
  if (size < 2 || callchain[size - 2] != Raw(CallchainContext::kUserDeferred)) return std::nullopt;
  return callchain[size - 1];
}

}  // namespace

// Samples that do not come out when their record is read.
struct SampleReader::Backlog {
  struct Held {
    Entry entry;
    std::vector<std::byte> body;
    uint64_t cookie = 0;
    std::vector<uint64_t> user_callchain;
  };
  using Waiting = std::multimap<Tid, Held>;

  void Wake(Waiting::iterator begin, Waiting::iterator end,
            const CallchainDeferredRecord& deferred) {
    const size_t first = woken.size();
    for (auto it = begin; it != end; ++it) {
      waiting_bytes -= it->second.body.size();
      if (it->second.cookie == deferred.cookie)
        it->second.user_callchain = deferred.callchain.ToVector();
      woken.push_back(std::move(it->second));
    }
    waiting.erase(begin, end);
    std::stable_sort(woken.begin() + static_cast<ptrdiff_t>(first), woken.end(),
                     [](const Held& a, const Held& b) { return a.entry.time < b.entry.time; });
  }

  Waiting waiting;
  size_t waiting_bytes = 0;
  std::deque<Held> woken;
  Held current;
  std::vector<uint64_t> callchain;

  // The sample whose counters are coming out one by one.
  Entry entry;
  const Event* sampled_event = nullptr;
  size_t next_counter = SIZE_MAX;
  // An inherited counter has one id for all its threads, and a count for each.
  std::unordered_map<EventId, std::unordered_map<Tid, uint64_t>> last_counts;
};

SampleReader::SampleReader(Reader& reader)
    : reader_(reader), backlog_(std::make_unique<Backlog>()) {}
SampleReader::~SampleReader() = default;

const Entry* SampleReader::Next() {
  while (true) {
    if (has_backlog_) [[unlikely]] {
      if (const Entry* entry = NextFromBacklog()) return entry;
    }
    const Entry* entry = reader_.Next();
    if (entry == nullptr) [[unlikely]] {
      if (backlog_->waiting.empty()) return nullptr;
      backlog_->Wake(backlog_->waiting.begin(), backlog_->waiting.end(), {});
      has_backlog_ = true;
    } else if (entry->event == nullptr) [[unlikely]] {
      if (!IsDecodable(entry->view.type)) return entry;
      LeaveOut(*entry, {fmt::format("a {} record belongs to none of the events",
                                    RecordTypeName(entry->view.type))});
    } else if (entry->view.type != RecordType::kSample) [[unlikely]] {
      if (entry->view.type == RecordType::kCallchainDeferred) JoinCallchains(*entry);
      return entry;
    } else if (Decode(*entry)) {
      ++sample_records_;
      const Event& event = *entry->event;
      const bool is_plain =
          !event.attr.defer_callchain && !event.layout.type.Has(SampleField::kRead);
      if (is_plain || !Hold(*entry)) return entry;
    }
  }
}

[[gnu::always_inline]] inline bool SampleReader::Decode(const Entry& entry) {
  Result<size_t> decoded = DecodeSample(entry.event->layout, entry.view, sample_);
  if (!decoded) [[unlikely]]
    LeaveOut(entry, std::move(decoded.error()));
  return decoded.has_value();
}

void SampleReader::LeaveOut(const Entry& entry, Error error) {
  if (left_out_++ == 0) first_error_ = {std::move(error.message), entry.offset};
}

bool SampleReader::Hold(const Entry& entry) {
  Backlog& backlog = *backlog_;
  if (entry.event->attr.defer_callchain) [[unlikely]] {
    if (const std::optional<uint64_t> cookie = DeferredCookie(sample_.callchain)) {
      const Bytes body = entry.view.body;
      backlog.waiting.emplace(sample_.tid,
                              Backlog::Held{entry, {body.begin(), body.end()}, *cookie});
      backlog.waiting_bytes += body.size();
      if (backlog.waiting_bytes > kMostWaitingBytes) {
        backlog.Wake(backlog.waiting.begin(), backlog.waiting.end(), {});
        has_backlog_ = true;
      }
      return true;
    }
  }
  return SplitByCounter(entry);
}

bool SampleReader::SplitByCounter(const Entry& entry) {
  const SampleLayout& layout = entry.event->layout;
  if (!layout.type.Has(SampleField::kRead) || !layout.read_format.Has(ReadField::kId)) return false;
  backlog_->entry = entry;
  backlog_->sampled_event = entry.event;
  backlog_->next_counter = 0;
  return has_backlog_ = true;
}

void SampleReader::JoinCallchains(const Entry& entry) {
  Result<Record> record = DecodeRecord(entry.event->layout, entry.view);
  if (!record) return LeaveOut(entry, std::move(record.error()));
  const auto& deferred = std::get<CallchainDeferredRecord>(record->body);
  // The thread is back in user space, so an earlier cookie of its will never be answered.
  const auto [begin, end] = backlog_->waiting.equal_range(record->sample_id.tid);
  backlog_->Wake(begin, end, deferred);
  has_backlog_ = true;
}

const Entry* SampleReader::NextCounter() {
  Backlog& backlog = *backlog_;
  while (backlog.next_counter < sample_.read.values.size()) {
    const CounterValue& counter = sample_.read.values[backlog.next_counter++];
    backlog.entry.event = reader_.FindEvent(counter.id);
    if (backlog.entry.event == nullptr) {
      LeaveOut(backlog.entry,
               {fmt::format("a sample reads id {}, which no event has", counter.id)});
      continue;
    }
    const Tid thread = backlog.sampled_event->attr.inherit ? sample_.tid : Tid::kNone;
    sample_.id = counter.id;
    sample_.period =
        counter.value - std::exchange(backlog.last_counts[counter.id][thread], counter.value);
    if (sample_.period != 0) return &backlog.entry;
  }
  backlog.next_counter = SIZE_MAX;
  return nullptr;
}

const Entry* SampleReader::NextFromBacklog() {
  Backlog& backlog = *backlog_;
  while (true) {
    if (const Entry* entry = NextCounter()) return entry;
    if (backlog.woken.empty()) break;
    Backlog::Held& held = backlog.current = std::move(backlog.woken.front());
    backlog.woken.pop_front();
    held.entry.view.body = held.body;
    Decode(held.entry);
    backlog.callchain = sample_.callchain.ToVector();
    backlog.callchain.resize(backlog.callchain.size() - 2);
    if (!held.user_callchain.empty()) backlog.callchain.push_back(Raw(CallchainContext::kUser));
    backlog.callchain.insert(backlog.callchain.end(), held.user_callchain.begin(),
                             held.user_callchain.end());
    sample_.callchain = backlog.callchain;
    if (!SplitByCounter(held.entry)) return &held.entry;
  }
  has_backlog_ = false;
  return nullptr;
}

Result<void> SampleReader::status() const {
  PERFRIG_TRY(reader_.status());
  if (left_out_ == 0) return {};
  Error error = first_error_;
  error.message = fmt::format("{} record(s) left out; the first: {}", left_out_, error.message);
  return Failure(reader_.Locate(std::move(error)));
}

}  // namespace perfrig
