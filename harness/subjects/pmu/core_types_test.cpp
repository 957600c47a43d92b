#include "harness/subjects/pmu/core_types.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "harness/subjects/pmu/line_fit.h"
#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

TEST(IdentifyCpu, ReadsTheChosenCpusOwnLines) {
  constexpr std::string_view kArm =
      "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd03\n\n"
      "processor\t: 1\nCPU implementer\t: 0x41\nCPU part\t: 0xd08\n";
  EXPECT_EQ(IdentifyCpu(kArm, Cpu{1}).id, "0x41-0xd08");
  const CpuIdentity x86 = IdentifyCpu(
      "processor\t: 0\nvendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 175\nmodel name\t: "
      "Xeon\n"
      "flags\t\t: fpu hypervisor\n",
      Cpu{0});
  EXPECT_EQ(x86.id, "GenuineIntel-6-AF");
  EXPECT_TRUE(x86.guest);
}

TEST(Tolerances, ErrataApplyToTheirCpusAndNeverHideHalfAPercent) {
  const Tolerances all = ASSERT_OK(Tolerances::Load(ASSERT_OK(FixtureFiles::Load())));
  const auto instructions = [&](const char* id, bool guest) {
    return all.Find(Limit::kInstructions, {id, "cpu", guest}).value;
  };
  const double usual = instructions("GenuineIntel-6-55", true);
  EXPECT_EQ(instructions("AuthenticAMD-25-11", false), usual);
  for (const double wider :
       {instructions("AuthenticAMD-25-11", true), instructions("GenuineIntel-6-AF", false)}) {
    EXPECT_GT(wider, usual);
    EXPECT_LT(wider, 0.005);
  }
}

RC_GTEST_PROP(LineFit, SeparatesAFixedCostFromTheSlope, (uint8_t slope, uint16_t overhead)) {
  std::vector<FitPoint> points;
  for (const double x : {1e5, 3e5, 9e5}) points.push_back({x, slope * x + overhead});
  const LineFit fit = LineFit::Through(points);
  RC_ASSERT(std::abs(fit.slope - slope) < 1e-9);
  RC_ASSERT(std::abs(fit.intercept - overhead) < 1e-3);
}

}  // namespace
}  // namespace perfrig
