#include "runner/targets/initramfs.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/sysmacros.h>

#include <memory>
#include <vector>

namespace perfrig {
namespace {

struct Member {
  const char* name;
  mode_t mode;
  Bytes content;
  dev_t device = 0;
};

bool Add(archive* cpio, const Member& member, size_t inode) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_pathname(entry.get(), member.name);
  archive_entry_set_mode(entry.get(), member.mode);
  archive_entry_set_ino(entry.get(), static_cast<la_int64_t>(inode));
  archive_entry_set_nlink(entry.get(), 1);
  archive_entry_set_rdev(entry.get(), member.device);
  archive_entry_set_size(entry.get(), std::ssize(member.content));
  return archive_write_header(cpio, entry.get()) == ARCHIVE_OK &&
         (member.content.empty() ||
          archive_write_data(cpio, member.content.data(), member.content.size()) >= 0);
}

}  // namespace

Result<void> WriteInitramfs(const std::string& path, Bytes program, std::string_view request) {
  const std::vector<Member> members = {
      {"init", AE_IFREG | 0755, program},
      {kGuestRequestPath + 1, AE_IFREG | 0644, AsBytes(request)},
      {"proc", AE_IFDIR | 0755},
      {"sys", AE_IFDIR | 0755},
      {"tmp", AE_IFDIR | 01777},
      {"dev", AE_IFDIR | 0755},
      {"dev/null", AE_IFCHR | 0666, {}, makedev(1, 3)},
      {"dev/zero", AE_IFCHR | 0666, {}, makedev(1, 5)},
      {"dev/kmsg", AE_IFCHR | 0644, {}, makedev(1, 11)},
      {"dev/ttyS0", AE_IFCHR | 0600, {}, makedev(4, 64)},
      {"dev/ttyS1", AE_IFCHR | 0600, {}, makedev(4, 65)},
      {"dev/console", AE_IFCHR | 0600, {}, makedev(5, 1)},
  };
  const std::unique_ptr<archive, int (*)(archive*)> cpio(archive_write_new(), archive_write_free);
  bool ok = archive_write_set_format_cpio_newc(cpio.get()) == ARCHIVE_OK &&
            archive_write_open_filename(cpio.get(), path.c_str()) == ARCHIVE_OK;
  for (size_t i = 0; ok && i < members.size(); ++i) ok = Add(cpio.get(), members[i], i + 1);
  if (ok && archive_write_close(cpio.get()) == ARCHIVE_OK) return {};
  return FailErrno(path, archive_errno(cpio.get()));
}

}  // namespace perfrig
