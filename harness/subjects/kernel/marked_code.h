// Routines in assembly whose addresses, frames, registers and stack are known, so that a sample
// taken inside one has a right answer.
#pragma once

#include <array>
#include <cstdint>

#include "fakes/kernel/work.h"

extern "C" {
// `count` one-byte accesses, `stride` apart. Only the stores have known frames.
void PerfrigStoreBytes(uint64_t address, uint64_t count, uint64_t stride);
void PerfrigLoadBytes(uint64_t address, uint64_t count, uint64_t stride);
// Returns its argument plus one.
uint64_t PerfrigMarkedFunction(uint64_t argument);
// The register of a hardware counter. It faults unless the kernel has offered it.
uint64_t PerfrigReadCounter(uint32_t counter);
}

namespace perfrig {

template <typename T>
Address AddressOf(T* place) {
  return Address{reinterpret_cast<uintptr_t>(place)};
}

// A page that every task has at the same place, even after exec, for breakpoints to watch.
inline constexpr Address kWatchedPage{0x7000'0000};

// The address of one of its words.
constexpr Address WatchedWord(int index = 0) { return kWatchedPage + 64 * (index + 1); }

// Registers by their PERF_REG_ numbers.
#if defined(__x86_64__)
inline constexpr int kFirstArgumentRegister = 5;
inline constexpr int kResultRegister = 0;
inline constexpr int kStackRegister = 7;
inline constexpr int kInstructionRegister = 8;
inline constexpr std::array kMarkedRegisters = {1, 20, 21, 22, 23};
#else
inline constexpr int kFirstArgumentRegister = 0;
inline constexpr int kResultRegister = 0;
inline constexpr int kStackRegister = 31;
inline constexpr int kInstructionRegister = 32;
inline constexpr std::array kMarkedRegisters = {19, 20, 21, 22, 23};
#endif

// What kMarkedRegisters hold during a store. The top five words of the stack are the same.
constexpr uint64_t MarkedValue(size_t index) { return 0x1111'2222'3333'4400 + index; }

// Where a task is when its store to `address` faults, and when a watchpoint catches it.
CodePosition FaultingStore(Address address);
CodePosition WatchedStore(Address address);

Address MarkedFunctionAddress();

}  // namespace perfrig
