// What a program under `perfrig mock` and the perfrig process say to each other.
//
// Each call is a connection of its own with one request and one reply, so the client keeps no state
// and works after fork, in any thread and in a signal handler. In the program, an event is the read
// end of a pipe: it can be polled, duplicated and closed with no help, and its inode names it.
#pragma once

#include <sys/stat.h>

#include <array>
#include <cstdint>

namespace perfrig::preload {

inline constexpr const char* kSocketVariable = "PERFRIG_MOCK_SOCKET";  // An abstract name.
inline constexpr const char* kRootVariable = "PERFRIG_MOCK_ROOT";      // Has sys/ and proc/.
inline constexpr const char* kCpusVariable = "PERFRIG_MOCK_CPUS";
inline constexpr const char* kVendorVariable = "PERFRIG_MOCK_VENDOR";

// No other pipe has this mode.
inline constexpr mode_t kEventMode = S_IFIFO | S_ISVTX | S_IRUSR | S_IWUSR;

// The most bytes that follow a request, and a reply.
inline constexpr uint32_t kLargestAttr = 4096;
inline constexpr uint32_t kLargestData = 1 << 16;

enum class Call : uint32_t {
  kStart,  // A program has been loaded. The data is its Landmarks.
  kExit,
  kWork,  // nanoseconds
  kOpen,  // tid, cpu, flags. The event is the group's leader, and the data is the attr.
  kRead,
  kIoctl,  // request, argument. The data is what the argument points to.
  kMap,    // size, protection, flags, offset
  kUnmap,  // The number that kMap returned.
  kFcntl,  // command, argument, the program's descriptor
  kPrctl,  // option
};

// Stands for a descriptor that is no event.
inline constexpr uint64_t kBadEvent = UINT64_MAX;

struct Request {
  Call call{};
  int32_t tid = 0;
  uint64_t event = 0;  // Zero: none.
  std::array<uint64_t, 4> arguments{};
  uint64_t caller = 0;  // The address that the call returns to.
  uint32_t room = 0;    // How many bytes of data the reply may have.
};

// Addresses that every program has.
struct Landmarks {
  uint64_t entry = 0;
  uint64_t malloc = 0;
  uint64_t free = 0;
  uint64_t stack = 0;
};

struct Signal {
  int32_t number = 0;
  int32_t code = 0;
  int32_t fd = 0;
  uint32_t type = 0;
  uint64_t address = 0;
  uint64_t data = 0;
};

// A descriptor comes with the replies to kOpen and kMap.
struct Reply {
  int64_t result = 0;  // Or minus an errno.
  uint32_t signal_count = 0;
  std::array<Signal, 64> signals{};  // For the calling thread.
};

}  // namespace perfrig::preload
