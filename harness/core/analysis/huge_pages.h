// An allocator for large tables that are read at random, where page faults and TLB misses would
// otherwise cost as much as the work.
#pragma once

#include <sys/mman.h>

#include <memory>

namespace perfrig {

template <typename T>
struct HugePageAllocator {
  using value_type = T;
  static constexpr size_t kHugePage = size_t{2} << 20;

  HugePageAllocator() = default;
  template <typename Other>
  HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}
  bool operator==(const HugePageAllocator&) const = default;

  T* allocate(size_t count) {
    const size_t size = count * sizeof(T);
    if (size < kHugePage) return std::allocator<T>().allocate(count);
    void* memory = operator new (size, std::align_val_t{kHugePage});
    madvise(memory, size, MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }

  void deallocate(T* memory, size_t count) {
    if (count * sizeof(T) < kHugePage) return std::allocator<T>().deallocate(memory, count);
    // The C library may keep the block, and it would go on counting as ours.
    madvise(memory, count * sizeof(T) / kHugePage * kHugePage, MADV_DONTNEED);
    operator delete (memory, std::align_val_t{kHugePage});
  }
};

}  // namespace perfrig
