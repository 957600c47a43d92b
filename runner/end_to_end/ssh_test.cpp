// --ssh, against a real sshd on loopback.

#include <fcntl.h>
#include <netinet/in.h>

#include <filesystem>

#include "harness/core/base/file_descriptor.h"
#include "runner/end_to_end/misbehaving_run.h"

namespace perfrig {
namespace {

using testing::HasSubstr;

constexpr const char* kSshd = "/usr/sbin/sshd";

int FreeLoopbackPort() {
  const FileDescriptor probe(socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  EXPECT_EQ(bind(probe.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  getsockname(probe.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

class Ssh : public MisbehavingRun {
 protected:
  void SetUp() override {
    const auto ssh = FindProgram("ssh");
    if (!ssh || !FindProgram(kSshd)) GTEST_SKIP() << "needs openssh-client and openssh-server";
    if (!IsStatic()) GTEST_SKIP() << "this build's perfrig is not static";
    // As root, sshd insists on the folder that its service makes.
    if (geteuid() == 0) std::filesystem::create_directories("/run/sshd");
    for (const char* side : {"near", "far"}) std::filesystem::create_directory(box_.Path(side));
    ASSERT_EQ(box_.Run({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"}).exit_code, 0);
    const int port = FreeLoopbackPort();
    box_.Write(
        "sshd_config",
        fmt::format("ListenAddress 127.0.0.1:{1}\nHostKey {0}key\nAuthorizedKeysFile {0}key.pub\n"
                    "PidFile {0}sshd.pid\nStrictModes no\nAuthenticationMethods publickey\n"
                    "SetEnv TMPDIR={0}far\nForceCommand cd {0} && echo Welcome && eval "
                    "\"$SSH_ORIGINAL_COMMAND\"\n",
                    box_.Path(""), port));
    box_.Write("ssh_config",
               fmt::format(
                   "Host *\nHostName 127.0.0.1\nPort {1}\nIdentityFile {0}key\nIdentitiesOnly yes\n"
                   "BatchMode yes\nStrictHostKeyChecking no\nUserKnownHostsFile /dev/null\n"
                   "LogLevel ERROR\n",
                   box_.Path(""), port));
    // ssh takes its configuration from the password file's home, whatever HOME says.
    Script("bin/ssh", fmt::format("echo $$ >ssh.pid; exec {} -F ssh_config \"$@\"", *ssh));
    server_.emplace(
        ASSERT_OK(Subprocess::Start({{kSshd, "-D", "-f", box_.Path("sshd_config")}}, {})));
    Await([&] { return Exists("sshd.pid"); });
  }

  Program Remote(std::vector<std::string> words) const {
    words.insert(words.end(), {"--ssh", "board", "--json", "results.json"});
    return {Argv("run", words),
            {{"PATH=" + box_.Path("bin"), "TMPDIR=" + box_.Path("near")}},
            box_.Path("")};
  }

  bool FarSideIsClean() const { return std::filesystem::is_empty(box_.Path("far")); }

  std::optional<Subprocess> server_;
};

TEST_F(Ssh, ResultsComeBackAndNothingStays) {
  const ProgramOutput output = ASSERT_OK(RunProgram(Remote({"good", "bad.aborts"})));
  EXPECT_EQ(output.status.code(), 1) << output.out;
  EXPECT_EQ(Outcome("good.passes/core"), "pass: ");
  EXPECT_THAT(output.out, HasSubstr("run bad.aborts/core --ssh board\n"));
  EXPECT_TRUE(FarSideIsClean());
}

TEST_F(Ssh, ADroppedConnectionKeepsFinishedResultsAndStillCleansUp) {
  const FileDescriptor log = ASSERT_OK(FileDescriptor::Open(box_.Path("log"), O_WRONLY | O_CREAT));
  Subprocess runner = ASSERT_OK(Subprocess::Start(
      Remote({"good.passes", "hang.quietly", "-j1", "--timeout", "200"}), {.out = log.get()}));
  Await([&] {
    return Exists("hang.pid") && box_.Read("log").find("good.passes") != std::string::npos;
  });
  kill(std::stoi(box_.Read("ssh.pid")), SIGKILL);
  EXPECT_EQ(runner.Wait().code(), 3);
  EXPECT_EQ(Outcome("good.passes/core"), "pass: ");
  EXPECT_THAT(Results().incomplete, HasSubstr("board: the connection failed"));
  Await([&] { return FarSideIsClean(); });
  EXPECT_FALSE(Lives("hang.pid"));
  EXPECT_FALSE(Lives("helper.pid"));
}

TEST_F(Ssh, AKilledRunnerLeavesNothingOnEitherSide) {
  Subprocess runner =
      ASSERT_OK(Subprocess::Start(Remote({"hang.quietly", "--timeout", "200"}), {}));
  Await([&] { return Exists("hang.pid"); });
  runner.Signal(SIGKILL);
  runner.Wait();
  Await([&] { return FarSideIsClean(); });
  EXPECT_FALSE(Lives("hang.pid"));
  EXPECT_TRUE(std::filesystem::is_empty(box_.Path("near")));
}

TEST_F(Ssh, IncludedFixturesAndAdaptersTravelAlong) {
  box_.Write("mine/all.yaml", "include: [parts/adapter.yaml]\n");
  box_.Write("mine/parts/adapter.yaml",
             "adapter: mine\nrun: [echo 7]\nsample: {match: '^([0-9]+)$', fields: [pid]}\n---\n"
             "suite: mine\ncases: [{name: pid, records: [sample: {pid: 7, ip: 1}],\n"
             "                      expect: {samples: [{pid: 7}]}}]\n");
  Program program = Remote({"mine.pid/tool", "--fixtures", "mine/all.yaml", "--adapter", "mine"});
  program.argv[0] = BuiltProgram();
  const ProgramOutput output = ASSERT_OK(RunProgram(program));
  EXPECT_EQ(Outcome("mine.pid/tool"), "pass: ") << output.out << output.err;
}

TEST_F(Ssh, AHostThatIsDownGivesNoVerdict) {
  server_.reset();
  const ProgramOutput output = ASSERT_OK(RunProgram(Remote({"good"})));
  EXPECT_EQ(output.status.code(), 3);
  EXPECT_THAT(output.out, HasSubstr("Connection refused"));
}

}  // namespace
}  // namespace perfrig
