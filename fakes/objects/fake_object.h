// A program, library, kernel or module that exists only as a description.
#pragma once

#include <string>
#include <vector>

#include "harness/core/base/bytes.h"
#include "harness/core/base/ids.h"

namespace perfrig {

// From `offset` bytes into a function, its code comes from `line`.
struct FakeLine {
  uint64_t offset = 0;
  uint32_t line = 0;
};

// A call that the compiler inlined. One whose range lies in an earlier one's is nested in it.
struct FakeInline {
  std::string name;
  uint64_t offset = 0;  // Into the enclosing symbol.
  uint64_t size = 0;
  uint32_t call_line = 0;
};

struct FakeSymbol {
  enum class Binding : uint8_t { kGlobal, kLocal, kWeak };
  enum class Type : uint8_t { kFunction, kData, kLabel, kIndirect };

  std::string name;
  ElfAddress address{};  // In a kernel or a module, the address at run time.
  uint64_t size = 0;
  Binding binding = Binding::kGlobal;
  Type type = Type::kFunction;
  bool dynamic = false;  // In .dynsym instead of .symtab.
  bool hidden = false;

  // Debug information, for a symbol with a source file.
  std::string source;
  std::vector<FakeLine> lines;
  std::vector<FakeInline> inlines;
  // x86-64 unwind information: the bytes of stack that it uses, its return address included.
  uint64_t frame_size = 0;
};

// A PT_LOAD with one section in it.
struct FakeSegment {
  FileOffset offset{};
  ElfAddress address{};
  uint64_t size = 0;
  bool executable = true;
  std::string section;  // By default .text or .data.
};

struct FakeObject {
  enum class Kind : uint8_t {
    kShared,       // ET_DYN: a library or a position-independent program.
    kExecutable,   // ET_EXEC.
    kRelocatable,  // ET_REL: a module's file.
    kDebugOnly,    // As `objcopy --only-keep-debug` leaves a library: its sections have no bytes.
    kKernel,       // Lines of kallsyms.
    kModule,       // Lines of kallsyms, marked with the object's name.
    kAbsent,       // Only a name in records.
  };
  enum class Processor : uint8_t { kUsual, kArm };
  // What ELF's own headers take. No symbol can lie there.
  static constexpr uint64_t kHeaderSpace = 0x200;
  static constexpr uint64_t kLargestFile = uint64_t{64} << 20;

  bool IsElf() const { return kind <= Kind::kDebugOnly; }
  bool InKernel() const { return kind == Kind::kKernel || kind == Kind::kModule; }

  std::string name;
  std::string path;  // As records name it.
  Kind kind = Kind::kShared;
  std::vector<FakeSymbol> symbols;
  std::vector<std::byte> build_id;

  // By default, one from offset and address 0, with as many whole pages as the symbols need.
  std::vector<FakeSegment> segments;
  bool is_64_bit = true;
  ByteOrder order = ByteOrder::little;
  // Usually x86, or else s390 and PowerPC for the two classes of big-endian file.
  Processor processor = Processor::kUsual;
  bool mixed_notes = false;  // As in a kernel image, the build id is the last of several in .notes.
  std::string debug_link;    // The name of a separate debug file.
  // Functions that it calls through a PLT. That follows the last segment: 16 bytes of header, then
  // 16 for each.
  std::vector<std::string> imports;
  // Those whose entries come last, 16 bytes each, and jump through a pointer that is bound at once.
  std::vector<std::string> bound_imports;
  // As with indirect branch tracking: calls go to a second PLT after that one, with no header.
  bool second_plt = false;
};

}  // namespace perfrig
