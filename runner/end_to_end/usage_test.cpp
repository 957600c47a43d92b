#include <gmock/gmock.h>

#include "runner/end_to_end/perfrig_program.h"

namespace perfrig {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST(Usage, VersionIsPrinted) {
  const Printed printed = Sandbox().Perfrig({"--version"});
  EXPECT_EQ(printed.exit_code, 0);
  EXPECT_THAT(printed.out, StartsWith("perfrig 0."));
}

TEST(Usage, UnknownCommandIsRefusedByName) {
  const Printed printed = Sandbox().Perfrig({"rnu"});
  EXPECT_EQ(printed.exit_code, 2);
  EXPECT_THAT(printed.err, HasSubstr("unknown command 'rnu'"));
}

}  // namespace
}  // namespace perfrig
