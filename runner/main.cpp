#include "runner/cli/command_line.h"
#include "runner/commands/commands.h"
#include "runner/targets/guest_init.h"

int main(int argc, char** argv) {
  if (perfrig::IsGuestInit()) perfrig::RunGuestInit();
  return perfrig::Raw(perfrig::RunCommandLine(perfrig::AllCommands(), {argv + 1, argv + argc}));
}
