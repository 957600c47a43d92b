#include "runner/cli/command_line.h"
#include "runner/commands/commands.h"

int main(int argc, char** argv) {
  return perfrig::Raw(perfrig::RunCommandLine(perfrig::AllCommands(), {argv + 1, argv + argc}));
}
