#include "harness/suite/google_test_driver.h"

#include <gmock/gmock.h>

#include <cstdlib>

namespace perfrig {
namespace {

class BodyTest : public testing::Test {
 public:
  explicit BodyTest(std::function<void()> body) : body_(std::move(body)) {}
  void TestBody() override { body_(); }

 private:
  std::function<void()> body_;
};

class Relay : public testing::EmptyTestEventListener {
 public:
  Relay(CaseContext& context, const std::function<void(CaseFailure)>& on_failure)
      : context_(context), on_failure_(on_failure) {}

  void OnTestPartResult(const testing::TestPartResult& part) override {
    std::string_view message = part.message();
    if (part.skipped()) context_.Skip({.cause = std::string(message)});
    if (!part.failed()) return;
    // What ADD_FAILURE() and FAIL() put in front of a message.
    if (constexpr std::string_view kLead = "Failed\n"; message.starts_with(kLead)) {
      message.remove_prefix(kLead.size());
    }
    const char* file = part.file_name();
    on_failure_({{file != nullptr ? file : "", std::max(part.line_number(), 0)},
                 std::string(message.substr(0, message.find_last_not_of('\n') + 1))});
  }

 private:
  CaseContext& context_;
  const std::function<void(CaseFailure)>& on_failure_;
};

}  // namespace

void PrepareGoogleTest() {
  // The environment may hold settings for the user's own tests. Any of these would keep a body
  // from running, or write a file.
  for (const char* name : {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "GTEST_SHARD_STATUS_FILE",
                           "TEST_PREMATURE_EXIT_FILE"}) {
    unsetenv(name);
  }
  GTEST_FLAG_SET(filter, "*");
  GTEST_FLAG_SET(repeat, 1);
  GTEST_FLAG_SET(output, "");
  GTEST_FLAG_SET(stream_result_to, "");
  GTEST_FLAG_SET(catch_exceptions, true);
  testing::InitGoogleMock();
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
}

void RunAsGoogleTest(const std::function<void(CaseContext&)>& body, CaseContext& context,
                     const std::function<void(CaseFailure)>& on_failure) {
  bool ran = false;
  testing::RegisterTest("perfrig", "case", nullptr, nullptr, __FILE__, __LINE__, [&] {
    return new BodyTest([&] {
      ran = true;
      body(context);
    });
  });
  testing::UnitTest::GetInstance()->listeners().Append(new Relay(context, on_failure));
  std::ignore = RUN_ALL_TESTS();
  if (!ran) on_failure({.message = "GoogleTest did not run the case"});
}

}  // namespace perfrig
