#include "runner/targets/kernel_watch.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "harness/core/base/files.h"
#include "runner/results/printable.h"
#include "runner/schedule/job.h"

namespace perfrig {
namespace {

constexpr size_t kMostComplaintLines = 40;

// How WARN(), lockdep, the sanitizers and the allocators' checks begin their reports. Stall and
// lockup notices are not here: a busy host causes those in a healthy guest.
constexpr auto kAlarms =
    std::to_array<std::string_view>({"WARNING:", "BUG:", "BUG ", "kernel BUG", "Oops",
                                     "Internal error:", "UBSAN:", "general protection fault",
                                     "list_add corruption", "list_del corruption"});

// The taint that those lockup notices set.
constexpr uint64_t kSoftLockupTaint = 1 << 14;

uint64_t Taint() {
  const std::string text = ReadFile("/proc/sys/kernel/tainted").value_or("");
  return std::strtoull(text.c_str(), nullptr, 10) & ~kSoftLockupTaint;
}

}  // namespace

std::string KernelComplaint(const std::vector<std::string>& records) {
  std::string complaint;
  size_t lines = 0;
  for (std::string_view record : records) {
    // "LEVEL,SEQUENCE,TIME,FLAGS;TEXT\n", then lines of key=value.
    record.remove_prefix(record.find(';') + 1);
    const auto starts_it = [&](std::string_view alarm) { return record.starts_with(alarm); };
    if (lines == 0 && std::none_of(kAlarms.begin(), kAlarms.end(), starts_it)) continue;
    if (++lines <= kMostComplaintLines)
      complaint += PrefixLines("  ", record.substr(0, record.find('\n')));
  }
  return complaint;
}

KernelWatch::KernelWatch()
    : log_(open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC)), taint_(Taint()) {
  lseek(log_.get(), 0, SEEK_END);
}

std::vector<std::string> KernelWatch::NewRecords() const {
  std::vector<std::string> records;
  std::array<std::byte, 8192> buffer;
  while (true) {
    const Result<size_t> size = ReadSome(log_.get(), buffer);
    // EPIPE: the ring overwrote some records, and reading goes on with the oldest that is left.
    if (size ? *size == 0 : size.error().error_number != EPIPE) return records;
    if (size) records.emplace_back(AsText({buffer.data(), *size}));
  }
}

void KernelWatch::Inspect(CaseResult& result) {
  const std::string complaint = KernelComplaint(NewRecords());
  const uint64_t taint = Taint();
  const uint64_t new_taint = taint & ~std::exchange(taint_, taint);
  if (!complaint.empty()) {
    AddFailure(result, Status::kFail, {.message = "the kernel warned\n" + complaint});
  } else if (new_taint != 0) {
    AddFailure(result, Status::kFail,
               {.message = fmt::format("the kernel gained taint {:#x}", new_taint)});
  }
}

}  // namespace perfrig
