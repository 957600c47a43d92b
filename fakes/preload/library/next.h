// How the preload library stands in front of libc.
//
// Its functions have names of their own, and take libc's only in the symbol table, so that they do
// not clash with the redirections and inline wrappers in libc's headers.
#pragma once

#include <dlfcn.h>

#include <atomic>

// Starts the definition of a function that the program gets in place of libc's `name`.
#define PERFRIG_INTERPOSE(result, name, ...)                                                      \
  extern "C" [[gnu::visibility("default")]] result Interposed_##name(__VA_ARGS__) __asm__(#name); \
  result Interposed_##name(__VA_ARGS__)

// The function that it stands in front of.
#define PERFRIG_NEXT(name) ::perfrig::preload::Next<Interposed_##name>(#name)

namespace perfrig::preload {

template <auto Function>
decltype(Function) Next(const char* name) {
  static std::atomic<void*> next;
  if (next == nullptr) next = dlsym(RTLD_NEXT, name);
  return reinterpret_cast<decltype(Function)>(next.load());
}

}  // namespace perfrig::preload
