// Declares suites, cases and capabilities in C++.
//
//   DEFINE_SUITE(ring, "The mmap ring buffer", .on = kMock | kKernel);
//
//   DEFINE_CASE(ring, overflow_is_counted_exactly, .needs = {"sw.page_faults"}) {
//     auto event = ASSERT_OK(rig.Open("page-faults/period=1/u"));
//     ...
//   }
//
// A body gets `rig`: a KernelRig in a suite that is on mock or kernel, and a ToolRig in one that is
// on core or perf. Include that rig's header. Any GoogleTest assertion works.
#pragma once

#include <initializer_list>
#include <type_traits>

#include "harness/suite/registry.h"
#include "harness/suite/result_assertions.h"

namespace perfrig {

// Each is constructed from a CaseContext&.
class KernelRig;
class ToolRig;

// Traits as the macros take them, in this order.
struct Declared {
  Traits ToTraits() const;

  Subjects on;
  std::initializer_list<std::string_view> needs;
  std::initializer_list<std::string_view> tags;
  Resources claims;
  double timeout = 0;
};

template <uint8_t On>
using RigFor = std::conditional_t<Subjects::FromBits(On).Has(kMock | kKernel), KernelRig, ToolRig>;

template <typename Rig, auto Body>
auto CallWithRig(CaseContext& context) {
  Rig rig(context);
  return Body(rig);
}

// What the macros call. Plain arguments keep each use cheap to compile.
bool DeclareSuite(const char* name, const char* description, const Declared& traits,
                  const char* file, int line);
bool DeclareCase(const char* suite, const char* name, const Declared& traits, const char* file,
                 int line, void (*body)(CaseContext&));
bool DeclareCapability(const char* name, const char* description, const Declared& traits,
                       const char* file, int line, Availability (*probe)(CaseContext&));

}  // namespace perfrig

// For a suite that spans several files, put this in a header.
#define DEFINE_SUITE(suite, description, ...)                                                \
  using perfrig_rig_##suite = ::perfrig::RigFor<::perfrig::Declared{__VA_ARGS__}.on.bits()>; \
  inline const bool perfrig_suite_##suite =                                                  \
      ::perfrig::DeclareSuite(#suite, description, {__VA_ARGS__}, __FILE__, __LINE__)

#define DEFINE_CASE(suite, name, ...)                                              \
  static void perfrig_body_##suite##_##name(perfrig_rig_##suite& rig);             \
  static const bool perfrig_case_##suite##_##name = ::perfrig::DeclareCase(        \
      #suite, #name, {__VA_ARGS__}, __FILE__, __LINE__,                            \
      ::perfrig::CallWithRig<perfrig_rig_##suite, perfrig_body_##suite##_##name>); \
  static void perfrig_body_##suite##_##name([[maybe_unused]] perfrig_rig_##suite& rig)

// The body gets `rig` and returns an Availability. `.on` is required; `.needs` and `.claims` work.
//
//   DEFINE_CAPABILITY(page_faults, "sw.page_faults", "Page faults count", .on = kKernel) {...}
#define DEFINE_CAPABILITY(identifier, name, description, ...)                                     \
  using perfrig_probe_rig_##identifier =                                                          \
      ::perfrig::RigFor<::perfrig::Declared{__VA_ARGS__}.on.bits()>;                              \
  static ::perfrig::Availability perfrig_probe_##identifier(perfrig_probe_rig_##identifier& rig); \
  static const bool perfrig_capability_##identifier = ::perfrig::DeclareCapability(               \
      name, description, {__VA_ARGS__}, __FILE__, __LINE__,                                       \
      ::perfrig::CallWithRig<perfrig_probe_rig_##identifier, perfrig_probe_##identifier>);        \
  static ::perfrig::Availability perfrig_probe_##identifier(                                      \
      [[maybe_unused]] perfrig_probe_rig_##identifier& rig)
