#include "fakes/objects/elf_layout.h"
#include "fakes/objects/jit_dump.h"
#include "harness/subjects/tool_fixtures/machine_parts.h"

namespace perfrig {

static Result<void> ReadYaml(const YamlNode& node, FakeLine& line) {
  return ReadMap(node, {Required("offset", line.offset), Required("line", line.line)});
}

static Result<void> ReadYaml(const YamlNode& node, FakeInline& call) {
  return ReadMap(node, {Required("name", call.name), Required("offset", call.offset),
                        Required("size", call.size), Required("call_line", call.call_line)});
}

static Result<void> ReadYaml(const YamlNode& node, FakeSymbol& symbol) {
  PERFRIG_TRY(ReadMap(
      node, {
                Required("name", symbol.name),
                Required("at", symbol.address),
                Optional("size", symbol.size),
                Optional("binding", Word(symbol.binding, {"global", "local", "weak"})),
                Optional("type", Word(symbol.type, {"function", "data", "label", "indirect"})),
                Optional("dynamic", symbol.dynamic),
                Optional("hidden", symbol.hidden),
                Optional("source", symbol.source),
                Optional("lines", symbol.lines),
                Optional("inlines", symbol.inlines),
                Optional("frame_size", symbol.frame_size),
            }));
  if (symbol.source.empty() && !(symbol.lines.empty() && symbol.inlines.empty())) {
    return node.Fail("missing key 'source', which lines and inlines belong to");
  }
  return {};
}

static Result<void> ReadYaml(const YamlNode& node, FakeSegment& segment) {
  return ReadMap(node, {Required("offset", segment.offset), Required("address", segment.address),
                        Required("size", segment.size), Optional("executable", segment.executable),
                        Optional("section", segment.section)});
}

static Result<FakeObject> ReadObject(const YamlEntry& entry) {
  FakeObject object{.name = entry.name};
  bool big_endian = false;
  PERFRIG_TRY(
      ReadMap(entry.value,
              {
                  Optional("kind", Word(object.kind, {"shared", "executable", "relocatable",
                                                      "debug_only", "kernel", "module", "absent"})),
                  Optional("path", object.path),
                  Optional("build_id", HexBytes(object.build_id, Mmap2Record::kLongestBuildId)),
                  Optional("symbols", object.symbols),
                  Optional("segments", object.segments),
                  Optional("bits", Word(object.is_64_bit, {"32", "64"})),
                  Optional("big_endian", big_endian),
                  Optional("processor", Word(object.processor, {"usual", "arm"})),
                  Optional("mixed_notes", object.mixed_notes),
                  Optional("debug_link", object.debug_link),
                  Optional("imports", object.imports),
                  Optional("bound_imports", object.bound_imports),
                  Optional("second_plt", object.second_plt),
              }));
  if (big_endian) object.order = ByteOrder::big;
  if (object.kind == FakeObject::Kind::kKernel && object.path.empty()) {
    object.path = "[kernel.kallsyms]";
  }
  if (!object.IsElf()) return object;
  PERFRIG_TRY(ReadInnerPath(entry.value.Find("path").value_or(entry.key)));
  if (const auto layout = LayOutElf(object); !layout) return entry.key.Fail(layout.error().message);
  return object;
}

Result<void> ReadObjects(const YamlNode& node, FakeMachine& machine) {
  for (const YamlEntry& entry : PERFRIG_TRY(node.Entries())) {
    machine.AddObject(PERFRIG_TRY(ReadObject(entry)));
  }
  return {};
}

static Result<void> ReadYaml(const YamlNode& node, JitCode& code) {
  PERFRIG_TRY(ReadMap(node, {Required("time", code.time), Required("index", code.index),
                             Required("at", code.start), Required("size", code.size),
                             Optional("moved_from", code.moved_from), Optional("name", code.name),
                             Optional("source", code.source), Optional("lines", code.lines)}));
  if (code.size <= FakeObject::kLargestFile) return {};
  return node.Fail(fmt::format("a function is at most {:#x} bytes", FakeObject::kLargestFile));
}

static Result<std::string> ReadFileContent(const YamlNode& node) {
  if (!node.IsMap()) return node.Text();
  if (node.Find("jit_pid") || node.Find("code")) {
    Pid pid{};
    std::vector<JitCode> history;
    PERFRIG_TRY(ReadMap(node, {Required("jit_pid", pid), Required("code", history)}));
    return JitDumpText(pid, history);
  }
  std::vector<std::byte> bytes;
  PERFRIG_TRY(ReadMap(node, {Required("hex", HexBytes(bytes))}));
  return std::string(AsText(bytes));
}

Result<void> ReadFiles(const YamlNode& node, FakeMachine& machine) {
  for (const YamlEntry& entry : PERFRIG_TRY(node.Entries())) {
    const std::string path = PERFRIG_TRY(ReadInnerPath(entry.key));
    machine.files[path] = PERFRIG_TRY(ReadFileContent(entry.value));
  }
  return {};
}

YamlReader ObjectReference(const FakeMachine& machine, FakeObject& into) {
  return [&](const YamlNode& node) -> Result<void> {
    const std::string name = PERFRIG_TRY(node.Text());
    if (const FakeObject* object = machine.FindObject(name)) {
      into = *object;
    } else if (name.starts_with('/') || name.starts_with('[')) {
      into = {.path = name, .kind = FakeObject::Kind::kAbsent};
    } else {
      std::vector<std::string> names;
      for (const FakeObject& known : machine.objects()) names.push_back(known.name);
      return node.FailUnknown("object", names);
    }
    return {};
  };
}

}  // namespace perfrig
