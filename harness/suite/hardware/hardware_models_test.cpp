#include "harness/suite/hardware/hardware_models.h"

#include <gmock/gmock.h>

#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

using testing::HasSubstr;

std::string ErrorIn(const std::string& text) {
  const Result<FixtureFiles> fixtures = FixtureFiles::Of({{"board.yaml", text}});
  return fixtures ? ErrorOf(LoadHardwareModels(*fixtures)) : ErrorOf(fixtures);
}

std::string WithPmu(const std::string& name, const std::string& keys) {
  return fmt::format(
      "hardware: board\ncpus: 2\npmus:\n  {}: {{counters: 1, event_mask: 255, {}}}\n", name, keys);
}

TEST(HardwareModels, ShipsFiveKindsOfMachine) {
  const FixtureFiles fixtures = ASSERT_OK(FixtureFiles::Load());
  for (const auto& [name, pmus] :
       {std::pair{"no-pmu", 0}, {"intel", 1}, {"amd", 1}, {"hybrid", 2}, {"big-little", 2}}) {
    EXPECT_EQ(ASSERT_OK(FindHardwareModel(fixtures, name)).pmus.size(), pmus) << name;
  }
}

TEST(HardwareModels, ErrorsNameThePlaceAndTheCause) {
  EXPECT_EQ(ErrorIn(WithPmu("cpu", "type: 4, events: {}")), "(no error)");
  EXPECT_EQ(ErrorIn("hardware: board\ncpus: 0\n"), "board.yaml:2:7: a machine has 1 to 1024 CPUs");
  EXPECT_THAT(ErrorIn(WithPmu("cpu", "type: 1, events: {}")),
              HasSubstr("type is 4, or 6 and above"));
  EXPECT_THAT(ErrorIn(WithPmu("cpu", "type: 4, cpus: [2], events: {}")), HasSubstr("has no CPU 2"));
  EXPECT_THAT(ErrorIn(WithPmu("cpu", "type: 4, events: {a: {config: 1, counts: cycels}}")),
              HasSubstr("did you mean 'cycles'"));
  EXPECT_THAT(ErrorIn("hardware: a\ncpus: 1\n---\nhardware: a\ncpus: 2\n"), HasSubstr("is taken"));
}

TEST(HardwareModels, CannotNameFilesOutsideTheFakeTree) {
  EXPECT_THAT(ErrorIn(WithPmu("../cpu", "type: 4, events: {}")), HasSubstr("cannot be the name"));
  EXPECT_THAT(ErrorIn("hardware: a\ncpus: 1\nfiles: {/sys/../x: y}\n"), HasSubstr("is not a path"));
}

}  // namespace
}  // namespace perfrig
