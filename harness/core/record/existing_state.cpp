#include "harness/core/record/existing_state.h"

#include <sys/mman.h>

#include <charconv>
#include <set>

#include "harness/core/base/text.h"
#include "harness/core/base/text_pieces.h"
#include "harness/core/record/proc_text.h"

namespace perfrig {
namespace {

uint64_t Hex(std::string_view digits) {
  uint64_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number, 16);
  return number;
}

// Zero if the symbol is missing, as it is when addresses are hidden.
Address AddressOf(std::string_view kallsyms, std::string_view symbol) {
  const size_t at = kallsyms.find(fmt::format(" {}\n", symbol));
  if (at == std::string_view::npos) return {};
  return Address{Hex(kallsyms.substr(kallsyms.rfind('\n', at) + 1))};
}

Record KernelMap(Address start, uint64_t size, FileOffset offset, std::string_view name) {
  return {CpuMode::kKernel, MmapRecord{Pid::kNone, Tid{0}, start, size, offset, name}};
}

// A line is "NAME SIZE USERS DEPENDENTS STATE 0xADDRESS".
Result<void> DescribeModules(std::string_view modules, const RecordSink& sink) {
  while (!modules.empty()) {
    std::string_view line = TakeLine(modules);
    const std::string name = fmt::format("[{}]", TakeUntil(line, ' '));
    const uint64_t size = ParseUnsigned(TakeUntil(line, ' ')).value_or(0);
    for (int skipped = 0; skipped < 3; ++skipped) TakeUntil(line, ' ');
    const Address start{ParseUnsigned(TakeUntil(line, ' ')).value_or(0)};
    if (start != Address{} && size != 0) PERFRIG_TRY(sink(KernelMap(start, size, {}, name)));
  }
  return {};
}

// A line is "START-END rwxp OFFSET MAJOR:MINOR INODE   PATH".
Mmap2Record ParseMap(std::string_view line, Pid pid) {
  Mmap2Record map{.pid = pid, .tid = MainThreadOf(pid)};
  map.start = Address{Hex(TakeUntil(line, '-'))};
  map.size = Address{Hex(TakeUntil(line, ' '))} - map.start;
  const std::string_view rights = TakeUntil(line, ' ');
  const auto has = [&](char letter) { return rights.find(letter) != std::string_view::npos; };
  map.protection =
      (has('r') ? PROT_READ : 0) | (has('w') ? PROT_WRITE : 0) | (has('x') ? PROT_EXEC : 0);
  map.flags = has('s') ? MAP_SHARED : MAP_PRIVATE;
  map.offset = FileOffset{Hex(TakeUntil(line, ' '))};
  map.device_major = Hex(TakeUntil(line, ':'));
  map.device_minor = Hex(TakeUntil(line, ' '));
  map.inode = ParseUnsigned(TakeUntil(line, ' ')).value_or(0);
  map.path = Trimmed(line);
  // The kernel's own records name no anonymous map, whatever name its process gave it.
  if (map.path.empty() || map.path.starts_with("[anon:")) map.path = "//anon";
  return map;
}

Result<void> DescribeMaps(std::string_view maps, Pid pid, WhichMaps which, const RecordSink& sink) {
  while (!maps.empty()) {
    const Mmap2Record map = ParseMap(TakeLine(maps), pid);
    if ((map.protection & PROT_EXEC) != 0) {
      PERFRIG_TRY(sink({CpuMode::kUser, map}));
    } else if (which == WhichMaps::kAll) {
      PERFRIG_TRY(sink({Misc(CpuMode::kUser, MiscBit::kMmapData), map}));
    }
  }
  return {};
}

}  // namespace

Result<bool> DescribeKernel(const SystemFiles& files, const RecordSink& sink) {
  const std::string kallsyms = files.ReadFile("/proc/kallsyms").value_or("");
  // The map's name says which symbol its offset is the address of. arm64 may list no _text.
  const std::string_view anchor = AddressOf(kallsyms, "_text") != Address{} ? "_text" : "_stext";
  const Address start = AddressOf(kallsyms, anchor);
  const Address end = std::max(AddressOf(kallsyms, "_etext"), AddressOf(kallsyms, "_edata"));
  if (start == Address{} || end <= start) return false;
  PERFRIG_TRY(sink(KernelMap(start, end - start, FileOffset{Raw(start)},
                             fmt::format("[kernel.kallsyms]{}", anchor))));
  PERFRIG_TRY(DescribeModules(files.ReadFile("/proc/modules").value_or(""), sink));
  return true;
}

Result<void> DescribeThreads(const SystemFiles& files, std::span<const Tid> threads,
                             WhichMaps which, const RecordSink& sink) {
  std::set<Pid> mapped;
  for (const Tid tid : threads) {
    const auto read = [&](std::string_view file) {
      return files.ReadFile(fmt::format("/proc/{}/{}", tid, file)).value_or("");
    };
    const auto group = ParseUnsigned(FieldOf(read("status"), "Tgid"));
    std::string comm = read("comm");
    if (!group || comm.empty()) continue;
    const auto pid = static_cast<Pid>(*group);
    // procfs adds a newline, and gives kernel threads longer names than records have.
    comm.resize(std::min<size_t>(comm.size() - 1, 15));
    PERFRIG_TRY(sink({Misc(), CommRecord{pid, tid, comm}}));
    if (which == WhichMaps::kNone || mapped.contains(pid)) continue;
    // A main thread that has exited shows no maps, though the other threads do.
    const std::string maps = read("maps");
    if (!maps.empty()) mapped.insert(pid);
    PERFRIG_TRY(DescribeMaps(maps, pid, which, sink));
  }
  return {};
}

}  // namespace perfrig
