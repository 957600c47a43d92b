// The report files, as outside programs read them.

#include "runner/end_to_end/misbehaving_run.h"

namespace perfrig {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class ReportFormats : public MisbehavingRun {
 protected:
  // The page's main part after its script has run, and then `actions`.
  std::string Browse(const std::string& actions = "") const {
    box_.Write("page.html", box_.Read("report.html") + "<script>" + actions + "</script>");
    std::vector<std::string> argv = {"chromium",
                                     "--headless",
                                     "--disable-gpu",
                                     "--disable-quic",
                                     "--no-first-run",
                                     "--disable-sync",
                                     "--disable-background-networking",
                                     "--disable-component-update",
                                     "--host-resolver-rules=MAP * ~NOTFOUND",
                                     "--user-data-dir=" + box_.Path("profile"),
                                     "--dump-dom",
                                     "file://" + box_.Path("page.html")};
    if (geteuid() == 0) argv.emplace_back("--no-sandbox");
    const std::string page = box_.Run(argv).out;
    const size_t start = std::min(page.find("<main"), page.size());
    return page.substr(start, page.find("</main>") - start);
  }
};

TEST_F(ReportFormats, JsonMeetsThePublishedSchema) {
  if (box_.Run({"/usr/bin/python3", "-c", "import jsonschema"}).exit_code != 0) {
    GTEST_SKIP() << "needs python3-jsonschema";
  }
  const auto validate = [&](const std::string& file) {
    return box_.Run({"/usr/bin/python3", "-m", "jsonschema", "-i", file,
                     SourceRoot() + "/docs/results.schema.json"});
  };
  box_.Write("baseline.yaml", "{baseline: 1, expect: [{status: fail, cases: bad.fails}]}");
  Run({"good", "bad", "needy", "abi", "unsteady", "--retries", "1", "--repeat", "2", "--shard",
       "1/1", "--baseline", "baseline.yaml"});
  EXPECT_EQ(validate("results.json").exit_code, 0) << validate("results.json").err;
  box_.Run(Argv("run", {"good", "--seed", "2", "--json", "other.json"}));
  box_.Perfrig({"merge", "results.json", "other.json", "--json", "merged.json"});
  EXPECT_EQ(validate("merged.json").exit_code, 0);
  box_.Write("wrong.json", R"({"schema": 1, "environment": {}, "results": [{"id": "a.b/core"}]})");
  EXPECT_EQ(validate("wrong.json").exit_code, 1);
}

TEST_F(ReportFormats, ThePageShowsTheRunAndKeepsTextAsText) {
  if (!FindProgram("chromium")) GTEST_SKIP() << "needs chromium";
  Run({"good", "bad.fails", "bad.writes_markup", "--html", "report.html"});
  EXPECT_THAT(box_.Read("report.html"), HasSubstr("<h1>FAIL</h1>"));
  EXPECT_THAT(Browse(),
              AllOf(HasSubstr("<main>"), HasSubstr(">2 fail</button>"),
                    HasSubstr("<pre>one</pre><pre>two</pre>"), HasSubstr("Remedy: wait a week"),
                    HasSubstr("worst error 0.5%"), HasSubstr(">7 of 7<"),
                    HasSubstr("&lt;/script&gt;&lt;img src=x&gt;"), Not(HasSubstr("<img"))));
  EXPECT_THAT(Browse("document.querySelector('#matrix .pass').click()"), HasSubstr(">4 of 7<"));
  EXPECT_THAT(Browse("const form = document.forms[0]; form.search.value = 'MOON'; form.oninput()"),
              HasSubstr(">1 of 7<"));
}

}  // namespace
}  // namespace perfrig
