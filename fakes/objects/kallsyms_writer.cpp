#include "fakes/objects/kallsyms_writer.h"

#include <fmt/core.h>

namespace perfrig {
namespace {

// As nm(1) has them.
char TypeLetter(const FakeSymbol& symbol) {
  if (symbol.binding == FakeSymbol::Binding::kWeak) return 'W';
  const bool local = symbol.binding == FakeSymbol::Binding::kLocal;
  if (symbol.type == FakeSymbol::Type::kData) return local ? 'd' : 'D';
  return local ? 't' : 'T';
}

}  // namespace

std::string KallsymsText(std::span<const FakeObject> objects) {
  std::string text;
  for (const FakeObject& object : objects) {
    if (!object.InKernel()) continue;
    const std::string owner =
        object.kind == FakeObject::Kind::kModule ? fmt::format("\t[{}]", object.name) : "";
    for (const FakeSymbol& symbol : object.symbols) {
      text +=
          fmt::format("{:016x} {} {}{}\n", symbol.address, TypeLetter(symbol), symbol.name, owner);
    }
  }
  return text;
}

}  // namespace perfrig
