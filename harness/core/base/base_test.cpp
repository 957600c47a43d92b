#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <sys/stat.h>

#include <csignal>

#include "harness/core/base/byte_cursor.h"
#include "harness/core/base/byte_writer.h"
#include "harness/core/base/files.h"
#include "harness/core/base/mapped_file.h"
#include "harness/core/base/subprocess.h"
#include "harness/core/base/text.h"
#include "harness/core/base/version.h"
#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

using testing::HasSubstr;
using std::string_view_literals::operator""sv;

TEST(ByteCursor, ReadsEitherByteOrder) {
  EXPECT_EQ(ByteCursor(AsBytes("\1\2\3\4"), ByteOrder::big).Read<uint32_t>(), 0x01020304);
  EXPECT_EQ(ByteCursor(AsBytes("\1\2\3\4"), ByteOrder::little).Read<uint32_t>(), 0x04030201);
}

TEST(ByteCursor, StaysFailedAfterAShortRead) {
  ByteCursor cursor(AsBytes("abc"), ByteOrder::native);
  EXPECT_EQ(cursor.Read<uint32_t>(), 0);
  EXPECT_EQ(cursor.Read<uint8_t>(), 0);
  EXPECT_FALSE(cursor.ok());
}

TEST(ByteCursor, ACountThatOverflowsDoesNotWrap) {
  ByteCursor cursor(AsBytes("12345678"), ByteOrder::native);
  EXPECT_TRUE(cursor.ReadBytes((uint64_t{1} << 61) + 1, 8).empty());
  EXPECT_FALSE(cursor.ok());
}

TEST(ByteCursor, TextNeedsItsTerminator) {
  ByteCursor cursor(AsBytes("ab\0cd"sv), ByteOrder::native);
  EXPECT_EQ(cursor.ReadCString(), "ab");
  EXPECT_EQ(cursor.ReadCString(), "");
  EXPECT_FALSE(cursor.ok());
}

TEST(ByteWriter, PadsTextToItsAlignment) {
  ByteWriter out(ByteOrder::big);
  out.Write(uint16_t{0x4142});
  out.WriteCString("abcd", 4);
  EXPECT_EQ(AsText(out.bytes()), "ABabcd\0\0\0\0"sv);
}

TEST(Files, ErrorsNameThePath) {
  const TempFolder folder = ASSERT_OK(TempFolder::Create());
  EXPECT_EQ(ErrorOf(ReadFile(folder / "absent")), folder / "absent: No such file or directory");
  EXPECT_EQ(ErrorOf(ReadFile("/dev/zero", 10)), "/dev/zero: longer than the limit of 10 bytes");
  ASSERT_EQ(mkfifo((folder / "fifo").c_str(), 0600), 0);
  EXPECT_EQ(ErrorOf(MappedFile::Open(folder / "fifo")), folder / "fifo: not a regular file");
}

TEST(Text, NumbersAreDecimalOrHex) {
  EXPECT_EQ(ParseUnsigned("010"), 10);
  EXPECT_EQ(ParseUnsigned("0XfF"), 255);
  for (const char* bad : {"", "-1", "0x", "1k", " 1", "18446744073709551616"}) {
    EXPECT_EQ(ParseUnsigned(bad), std::nullopt) << bad;
  }
}

TEST(Text, ASwapOfNeighboursIsOneEdit) {
  EXPECT_EQ(NearestWord("SYZE", {"sizes", "szye"}), "szye");
}

RC_GTEST_PROP(Text, AShellReadsBackWhatWasQuoted, (const std::string& word)) {
  const auto output = RunProgram({{"sh", "-c", ShellQuote({"printf", "%s", word})}});
  RC_ASSERT(output.value().out == word);
}

TEST(Version, TakesTheLeadingNumbers) {
  EXPECT_EQ(Version::Parse("6.12.3-rc1"), (Version{6, 12, 3}));
  EXPECT_EQ(Version::Parse("6.8.g1a2b"), (Version{6, 8, 0}));
  EXPECT_EQ(Version::Parse("v6"), std::nullopt);
}

TEST(RunProgram, CarriesMoreThanAPipeHoldsBothWays) {
  const std::string input(1 << 20, 'x');
  EXPECT_EQ(ASSERT_OK(RunProgram({{"cat"}}, {input})).out, input);
  EXPECT_TRUE(ASSERT_OK(RunProgram({{"true"}}, {input})).status.ok());
}

TEST(RunProgram, TellsHowTheProgramEnded) {
  EXPECT_EQ(ASSERT_OK(RunProgram({{"sh", "-c", "exit 3"}})).status.code(), 3);
  EXPECT_EQ(ASSERT_OK(RunProgram({{"sh", "-c", "kill $$"}})).status.signal(), SIGTERM);
  EXPECT_EQ(ErrnoOf(RunProgram({{"/absent"}})), ENOENT);
  EXPECT_THAT(ErrorOf(RunProgram({{"sleep", "1000"}}, {.timeout = std::chrono::milliseconds(10)})),
              HasSubstr("still running"));
}

}  // namespace
}  // namespace perfrig
