#include "fakes/objects/elf_layout.h"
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
  return ReadMap(node,
                 {Required("offset", segment.offset), Required("address", segment.address),
                  Required("size", segment.size), Optional("executable", segment.executable)});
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
                  Optional("debug_link", object.debug_link),
                  Optional("imports", object.imports),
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
