// Numbers that must not be mixed up, each as a type of its own. Make one with Pid{100}, and get the
// number back with Raw(). They compare, hash and format as their numbers do.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace perfrig {

enum class Pid : int32_t { kNone = -1 };
enum class Tid : int32_t { kNone = -1 };
enum class Cpu : int32_t { kNone = -1 };
enum class EventId : uint64_t {};  // The kernel's number for one opened event.

enum class Address : uint64_t {};     // In a running process or kernel.
enum class FileOffset : uint64_t {};  // From the start of an object file.
enum class ElfAddress : uint64_t {};  // As an ELF file's symbols and DWARF have it.

template <typename T>
requires std::is_enum_v<T>
constexpr std::underlying_type_t<T> Raw(T value) {
  return static_cast<std::underlying_type_t<T>>(value);
}

template <typename T>
concept Position =
    std::same_as<T, Address> || std::same_as<T, FileOffset> || std::same_as<T, ElfAddress>;

template <typename T>
concept StrongNumber = Position<T> || std::same_as<T, Pid> || std::same_as<T, Tid> ||
    std::same_as<T, Cpu> || std::same_as<T, EventId>;

template <Position T>
constexpr T operator+(T position, uint64_t bytes) {
  return T{Raw(position) + bytes};
}

template <Position T>
constexpr T operator-(T position, uint64_t bytes) {
  return T{Raw(position) - bytes};
}

template <Position T>
constexpr uint64_t operator-(T end, T start) {
  return Raw(end) - Raw(start);
}

constexpr Tid MainThreadOf(Pid pid) { return Tid{Raw(pid)}; }

// Found by fmt.
template <StrongNumber T>
constexpr auto format_as(T value) {
  return Raw(value);
}

}  // namespace perfrig
