#include "harness/core/machine/dso_table.h"

#include <sys/mman.h>

namespace perfrig {
namespace {

bool IsPlainMemory(const Mmap2Record& record) {
  const std::string_view path = record.path;
  return path == "//anon" || path == "[heap]" || path.starts_with("[stack") ||
         path.starts_with("[anon:") || path.starts_with("/dev/zero") ||
         path.starts_with("/anon_hugepage") || path.starts_with("/SYSV") ||
         (record.flags & MAP_HUGETLB) != 0;
}

// "[snd_hda]" for ".../snd-hda.ko.xz".
std::string ModuleName(std::string_view path) {
  std::string name(BaseName(path));
  if (name.starts_with('[')) return name;
  std::replace(name.begin(), name.end(), '-', '_');
  const size_t suffix = name.rfind(".ko");
  return suffix == std::string::npos ? name : '[' + name.substr(0, suffix) + ']';
}

}  // namespace

bool IsModuleName(std::string_view path) {
  if (path.starts_with('[')) return !path.starts_with("[kernel") && !path.starts_with("[guest");
  return BaseName(path).find(".ko") != std::string_view::npos;
}

Map DsoTable::UserMap(const Mmap2Record& record) {
  DsoIdentity identity = {.name = std::string(record.path),
                          .build_id = BuildId(AsText(record.build_id.bytes()))};
  FileOffset offset = record.offset;
  if (IsPlainMemory(record)) {
    offset = FileOffset{Raw(record.start)};
    identity.kind = DsoKind::kNoFile;
    if ((record.protection & PROT_EXEC) != 0) {
      identity = {.name = fmt::format("/tmp/perf-{}.map", record.pid),
                  .short_name = fmt::format("[JIT] tid {}", record.pid),
                  .kind = DsoKind::kJit};
    }
  } else if (record.path == "[vdso]") {
    offset = FileOffset{};
    // A 32-bit process has a vdso of its own, which this program cannot stand in for.
    const bool known = !identity.build_id.empty() || build_ids_.contains(identity.name);
    identity.kind = known || Raw(record.start) > UINT32_MAX ? DsoKind::kVdso : DsoKind::kNoFile;
  }
  return MapOfSize(record.start, record.size, offset, &Get(std::move(identity)));
}

Dso& DsoTable::Module(std::string_view path, const BuildId& id) {
  DsoIdentity identity = {ModuleName(path), ModuleName(path), std::string(path), DsoKind::kModule,
                          id};
  // perf calls a module by its path only if that is in the table of build ids.
  if (build_ids_.contains(identity.path)) identity.name = path;
  return Get(std::move(identity));
}

Dso& DsoTable::Get(DsoIdentity identity) {
  const std::string& path = identity.path.empty() ? identity.name : identity.path;
  if (const auto listed = build_ids_.find(path);
      identity.build_id.empty() && listed != build_ids_.end()) {
    identity.build_id = listed->second;
  }
  Dso*& dso =
      by_path_and_id_[path + '\0' + static_cast<char>(identity.kind) + identity.build_id.bytes()];
  if (!dso) dso = &Add(std::move(identity));
  return *dso;
}

Dso& DsoTable::Add(DsoIdentity identity) {
  identity.number = all_.size();
  return all_.emplace_back(std::move(identity), &search_);
}

}  // namespace perfrig
