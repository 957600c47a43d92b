#include <bit>

#include "harness/core/abi/data_src.h"
#include "harness/subjects/tool_fixtures/record_draft.h"

namespace perfrig {

static Result<void> ReadYaml(const YamlNode& node, BranchEntry& branch) {
  bool mispredicted = false, predicted = false, in_transaction = false, abort = false;
  uint16_t cycles = 0;
  uint8_t type = 0, speculation = 0, new_type = 0, privilege = 0;
  PERFRIG_TRY(ReadMap(
      node,
      {
          Required("from", branch.from),
          Required("to", branch.to),
          Optional("mispredicted", mispredicted),
          Optional("predicted", predicted),
          Optional("in_transaction", in_transaction),
          Optional("abort", abort),
          Optional("cycles", cycles),
          Optional("type", Word(type, {"unknown", "cond", "uncond", "ind", "call", "ind_call",
                                       "ret", "syscall", "sysret", "cond_call", "cond_ret", "eret",
                                       "irq", "serror", "no_tx", "extended"})),
          Optional("new_type", Word(new_type, {"fault_algn", "fault_data", "fault_inst", "arch_1",
                                               "arch_2", "arch_3", "arch_4", "arch_5"})),
          Optional("speculation",
                   Word(speculation, {"na", "wrong_path", "not_speculative", "correct_path"})),
          Optional("privilege", Word(privilege, {"unknown", "user", "kernel", "hv"})),
      }));
  branch = {branch.from, branch.to, mispredicted, predicted, in_transaction, abort,
            cycles,      type,      speculation,  new_type,  privilege};
  return {};
}

namespace {

Result<void> ReadDataSource(const YamlNode& node, uint64_t& bits) {
  if (node.IsScalar()) return ReadYaml(node, bits);
  DataSource source;
  PERFRIG_TRY(ReadMap(
      node,
      {
          Optional("op", Bits(source.op, {"na", "load", "store", "prefetch", "exec"})),
          Optional("level",
                   Bits(source.level,
                        {"na", "hit", "miss", "l1", "lfb", "l2", "l3", "local_ram", "remote_ram1",
                         "remote_ram2", "remote_cache1", "remote_cache2", "io", "uncached"})),
          Optional("level_number",
                   Word(source.level_number,
                        {"unset", "l1", "l2", "l3", "l4", "l2_mhb", "msc", "l0", "uncached", "cxl",
                         "io", "any_cache", "lfb", "ram", "pmem", "na"})),
          Optional("remote", source.remote),
          Optional("hops", Word(source.hops, {"unset", "core", "node", "socket", "board"})),
          Optional("snoop", Bits(source.snoop, {"na", "none", "hit", "miss", "hitm"})),
          Optional("snoopx", Bits(source.snoop_extra, {"fwd", "peer"})),
          Optional("lock", Bits(source.lock, {"na", "locked"})),
          Optional("tlb", Bits(source.tlb, {"na", "hit", "miss", "l1", "l2", "walker", "fault"})),
          Optional("block", Bits(source.block, {"na", "data", "address"})),
      }));
  bits = source.bits();
  return {};
}

YamlReader RegisterValues(RecordDraft& draft, uint64_t Attr::*mask, Registers& into) {
  return [&draft, mask, &into](const YamlNode& node) -> Result<void> {
    into.abi = Registers::kAbi64;
    const YamlReader values = draft.Numbers(into.values);
    PERFRIG_TRY(node.IsList()
                    ? values(node)
                    : ReadMap(node, {Required("abi", Word(into.abi, {"none", "32", "64"})),
                                     Optional("values", values)}));
    const size_t wanted =
        into.abi ? std::popcount(draft.machine.events[draft.event].attr.*mask) : 0;
    if (into.values.size() == wanted) return {};
    return node.Fail(
        fmt::format("expected {} values, one for each bit of the event's mask", wanted));
  };
}

YamlReader Branches(FakeMachine& machine, BranchStack& into) {
  return [&](const YamlNode& node) -> Result<void> {
    std::vector<BranchEntry> entries;
    PERFRIG_TRY(ReadYaml(node, entries));
    into.entries = machine.Keep(std::move(entries));
    return {};
  };
}

// Words as a little-endian task keeps them.
YamlReader Stack(FakeMachine& machine, UserStack& into) {
  return [&](const YamlNode& node) -> Result<void> {
    std::vector<uint64_t> words;
    PERFRIG_TRY(ReadYaml(node, words));
    ByteWriter stack(ByteOrder::little);
    for (const uint64_t word : words) stack.Write(word);
    into.valid_size = stack.size();
    into.bytes = machine.Keep(stack.Take());
    return {};
  };
}

// The room that the kernel reserved for the stack. Zeros fill what its words leave.
YamlReader StackSize(FakeMachine& machine, UserStack& into) {
  return [&](const YamlNode& node) -> Result<void> {
    const uint16_t size = PERFRIG_TRY(node.Number<uint16_t>());
    if (size < into.bytes.size() || size % sizeof(uint64_t) != 0) {
      return node.Fail("expected a multiple of 8 that holds the words of 'stack'");
    }
    std::vector<std::byte> bytes(into.bytes.begin(), into.bytes.end());
    bytes.resize(size);
    into.bytes = machine.Keep(std::move(bytes));
    return {};
  };
}

// Zeros follow, as a kernel pads it.
YamlReader RawData(FakeMachine& machine, Blob& into) {
  return [&](const YamlNode& node) -> Result<void> {
    std::vector<std::byte> bytes;
    PERFRIG_TRY(HexBytes(bytes)(node));
    bytes.resize(AlignUp(bytes.size() + sizeof(uint32_t), 8) - sizeof(uint32_t));
    into = machine.Keep(std::move(bytes));
    return {};
  };
}

// Each key but the first three adds its field to the event's sample type.
std::vector<YamlField> SampleKeys(RecordDraft& draft, Sample& sample) {
  std::vector<YamlField> keys = {Optional("ip", sample.ip), Optional("period", sample.period),
                                 draft.Flag("exact_ip", MiscBit::kExactIp)};
  const auto add = [&](SampleField field, YamlField key) {
    if (draft.node.Find(key.key)) draft.uses |= field;
    keys.push_back(std::move(key));
  };
  using enum SampleField;
  add(kAddr, Optional("addr", sample.addr));
  add(kRead, Optional("read", draft.Reading(sample.read)));
  add(kCallchain, Optional("callchain", draft.Callchain(sample.callchain)));
  add(kRaw, Optional("raw", RawData(draft.machine, sample.raw)));
  add(kBranchStack, Optional("branches", Branches(draft.machine, sample.branches)));
  add(kBranchStack, Optional("branch_index", sample.branches.hardware_index));
  add(kBranchStack, Optional("branch_counters", draft.Numbers(sample.branches.counters)));
  add(kRegsUser,
      Optional("user_regs", RegisterValues(draft, &Attr::sample_regs_user, sample.user_registers)));
  add(kStackUser, Optional("stack", Stack(draft.machine, sample.user_stack)));
  add(kStackUser, Optional("stack_size", StackSize(draft.machine, sample.user_stack)));
  add(kStackUser, Optional("stack_valid_size", sample.user_stack.valid_size));
  add(kWeight, Optional("weight", sample.weight));
  add(kWeightStruct, Optional("weight2", sample.weight2));
  add(kWeightStruct, Optional("weight3", sample.weight3));
  add(kDataSrc, Optional("data_src", [&](const YamlNode& node) {
        return ReadDataSource(node, sample.data_src);
      }));
  add(kTransaction, Optional("transaction", sample.transaction));
  add(kRegsIntr, Optional("intr_regs", RegisterValues(draft, &Attr::sample_regs_intr,
                                                      sample.interrupt_registers)));
  add(kPhysAddr, Optional("phys_addr", sample.phys_addr));
  add(kCgroup, Optional("cgroup", sample.cgroup));
  add(kDataPageSize, Optional("data_page_size", sample.data_page_size));
  add(kCodePageSize, Optional("code_page_size", sample.code_page_size));
  add(kAux, Optional("aux", draft.Hex(sample.aux)));
  return keys;
}

}  // namespace

Result<void> ReadSample(RecordDraft& draft) {
  Sample sample{.period = 1, .raw = draft.machine.Keep(std::vector<std::byte>(sizeof(uint32_t)))};
  PERFRIG_TRY(draft.Read(SampleKeys(draft, sample)));
  if (!draft.node.Find("ip")) {
    const auto first =
        std::find_if_not(sample.callchain.begin(), sample.callchain.end(), IsCallchainContext);
    if (first == sample.callchain.end()) return draft.node.Fail("missing key 'ip'");
    sample.ip = Address{*first};
  }
  PERFRIG_TRY(draft.RequirePid());
  sample.pid = draft.id.pid;
  sample.tid = draft.id.tid;
  sample.id = draft.id.id;
  sample.stream_id = draft.id.stream_id;
  return draft.Add(sample, ModeAt(sample.ip));
}

}  // namespace perfrig
