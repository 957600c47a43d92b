// The libc functions through which a program learns what machine it is on.
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "fakes/preload/client.h"
#include "fakes/preload/library/next.h"

namespace perfrig::preload {
namespace {

// Zero if it is not known.
int Cpus() {
  const char* cpus = getenv(kCpusVariable);
  return cpus == nullptr ? 0 : static_cast<int>(strtol(cpus, nullptr, 10));
}

// perf picks its memory events by the vendor that the CPUID instruction gives, and no preload
// library sees an instruction. This is the format that it then writes the vendor out with.
const char* VendorFor(const char* format) {
  return strcmp(format, "%s,%u,%u,%u$") == 0 ? getenv(kVendorVariable) : nullptr;
}

}  // namespace

// A function of a path and at most four words. Arguments that the caller
// did not pass are only registers, which the function does not look at.
using Word = uintptr_t;
#define PERFRIG_PATH_FIRST(name)                                                    \
  PERFRIG_INTERPOSE(Word, name, const char* path, Word a, Word b, Word c, Word d) { \
    PathBuffer buffer;                                                              \
    return PERFRIG_NEXT(name)(Redirect(path, buffer), a, b, c, d);                  \
  }
#define PERFRIG_PATH_SECOND(name)                                                   \
  PERFRIG_INTERPOSE(Word, name, Word a, const char* path, Word b, Word c, Word d) { \
    PathBuffer buffer;                                                              \
    return PERFRIG_NEXT(name)(a, Redirect(path, buffer), b, c, d);                  \
  }

// clang-format off
PERFRIG_PATH_FIRST(open)      PERFRIG_PATH_FIRST(open64)
PERFRIG_PATH_FIRST(__open_2)  PERFRIG_PATH_FIRST(__open64_2)
PERFRIG_PATH_FIRST(fopen)     PERFRIG_PATH_FIRST(fopen64)
PERFRIG_PATH_FIRST(scandir)   PERFRIG_PATH_FIRST(scandir64)
PERFRIG_PATH_FIRST(stat)      PERFRIG_PATH_FIRST(stat64)
PERFRIG_PATH_FIRST(lstat)     PERFRIG_PATH_FIRST(lstat64)
PERFRIG_PATH_FIRST(opendir)   PERFRIG_PATH_FIRST(access)
PERFRIG_PATH_SECOND(openat)     PERFRIG_PATH_SECOND(openat64)
PERFRIG_PATH_SECOND(__openat_2) PERFRIG_PATH_SECOND(__openat64_2)
PERFRIG_PATH_SECOND(fstatat)    PERFRIG_PATH_SECOND(fstatat64)
PERFRIG_PATH_SECOND(__xstat)    PERFRIG_PATH_SECOND(__xstat64)
PERFRIG_PATH_SECOND(faccessat)  PERFRIG_PATH_SECOND(statx)

PERFRIG_INTERPOSE(long, sysconf, int name) {
  // clang-format on
  const bool counts_cpus = name == _SC_NPROCESSORS_CONF || name == _SC_NPROCESSORS_ONLN;
  return counts_cpus && Cpus() != 0 ? Cpus() : PERFRIG_NEXT(sysconf)(name);
}

// Nor may a new thread fail to start for want of one of the model's CPUs.
PERFRIG_INTERPOSE(int, pthread_attr_setaffinity_np, pthread_attr_t* attr, size_t size,
                  const cpu_set_t* cpus) {
  return IsActive() ? 0 : PERFRIG_NEXT(pthread_attr_setaffinity_np)(attr, size, cpus);
}

PERFRIG_INTERPOSE(int, get_nprocs) {
  return static_cast<int>(Interposed_sysconf(_SC_NPROCESSORS_ONLN));
}
PERFRIG_INTERPOSE(int, get_nprocs_conf) {
  return static_cast<int>(Interposed_sysconf(_SC_NPROCESSORS_CONF));
}

// The mock's CPUs are not the host's. perf moves to each before it uses the events there, and would
// wait for its turn every time on a busy host.
PERFRIG_INTERPOSE(int, sched_setaffinity, pid_t tid, size_t size, const void* cpus) {
  return IsActive() ? 0 : PERFRIG_NEXT(sched_setaffinity)(tid, size, cpus);
}

PERFRIG_INTERPOSE(int, vsnprintf, char* text, size_t size, const char* format, va_list list) {
  if (const char* vendor = VendorFor(format)) return snprintf(text, size, "%s,0,0,0$", vendor);
  return PERFRIG_NEXT(vsnprintf)(text, size, format, list);
}

PERFRIG_INTERPOSE(int, __vsnprintf_chk, char* text, size_t size, int level, size_t room,
                  const char* format, va_list list) {
  if (VendorFor(format) != nullptr) return Interposed_vsnprintf(text, size, format, list);
  return PERFRIG_NEXT(__vsnprintf_chk)(text, size, level, room, format, list);
}

}  // namespace perfrig::preload
