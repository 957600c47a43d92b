#include "harness/core/analysis/sample_key_table.h"

namespace perfrig {

SampleKeyTable::SampleKeyTable(Machine& machine, const SortKeys& keys)
    : machine_(machine), keys_(keys) {
  for (size_t i = 0; i < keys.size(); ++i) {
    if (!keys[i]->value_of) continue;
    levels_.push_back(i);
    depends_on_thread_alone_ &=
        keys[i]->kind == SortKey::Kind::kComm || keys[i]->kind == SortKey::Kind::kThread;
  }
  nodes_.push_back({.values = std::vector<KeyValue>(keys.size())});
}

const SampleKey& SampleKeyTable::Lookup(const ThreadSample& sampled, std::string_view trace) {
  SampleKey* key = &nodes_.front();
  for (const size_t level : levels_) {
    const KeyValue value = keys_[level]->value_of({sampled, machine_, texts_, trace});
    const auto found = edges_.find(Edge{key, value});
    key = found != edges_.end() ? found->second : AddChild(*key, level, value);
  }
  if (!key->thread) key->thread = &sampled.thread;
  return *key;
}

SampleKey* SampleKeyTable::AddChild(const SampleKey& parent, size_t level, const KeyValue& value) {
  nodes_.push_back({.number = static_cast<uint32_t>(nodes_.size()), .values = parent.values});
  nodes_.back().values[level] = value;
  return edges_[{&parent, value}] = &nodes_.back();
}

std::vector<const SampleKey*> SampleKeyTable::FirstEqualKeys() {
  std::vector<const SampleKey*> first_equal;
  for (const SampleKey& key : nodes_) first_equal.push_back(&key);
  // Only a thread's name can change after it was taken.
  if (!HasKey(keys_, SortKey::Kind::kComm)) return first_equal;
  absl::flat_hash_map<std::vector<std::pair<uint64_t, const std::string*>>, const SampleKey*> seen;
  for (const SampleKey& key : nodes_) {
    if (!key.thread) continue;
    std::vector<std::pair<uint64_t, const std::string*>> values;
    for (const KeyValue& value : key.values) {
      values.emplace_back(value.number, value.text ? texts_.Intern(*value.text) : nullptr);
    }
    first_equal[key.number] = seen.try_emplace(std::move(values), &key).first->second;
  }
  return first_equal;
}

}  // namespace perfrig
