// The debug and unwind sections of a fake object, as DWARF 4 and the x86-64 psABI define them.
#pragma once

#include <vector>

#include "fakes/objects/fake_object.h"

namespace perfrig {

struct DebugSections {
  std::vector<std::byte> abbreviations;
  std::vector<std::byte> info;
  std::vector<std::byte> lines;
  std::vector<std::byte> ranges;  // .debug_aranges.
};

// A compilation unit for each symbol that has a source file. `info` is empty if none has.
DebugSections BuildDebugSections(const FakeObject& object);

struct UnwindSections {
  std::vector<std::byte> index;   // .eh_frame_hdr.
  std::vector<std::byte> frames;  // .eh_frame, which follows it directly.
};

// An entry for each symbol that has a frame size. Both are empty if none has.
UnwindSections BuildUnwindSections(const FakeObject& object, ElfAddress index_address);

}  // namespace perfrig
