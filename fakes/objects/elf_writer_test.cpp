// What we write, as libdwfl reads it.
#include "fakes/objects/elf_writer.h"

#include <elfutils/libdwfl.h>
#include <gmock/gmock.h>

#include "fakes/objects/kallsyms_writer.h"
#include "harness/core/base/files.h"
#include "harness/suite/result_assertions.h"

namespace perfrig {
namespace {

using testing::HasSubstr;

FakeObject Library() {
  return {.name = "lib",
          .symbols = {{.name = "outer",
                       .address = ElfAddress{0x201000},
                       .size = 0x100,
                       .source = "/src/outer.c",
                       .lines = {{0, 300}, {0x20, 7}},
                       .inlines = {{"inner", 0x20, 0x10, 301}},
                       .frame_size = 200},
                      {"hidden", ElfAddress{0x201100}, 8, FakeSymbol::Binding::kLocal}},
          .build_id = {std::byte{1}, std::byte{2}, std::byte{3}},
          .segments = {{FileOffset{0}, ElfAddress{0x200000}, 0x2000}}};
}

class WrittenElf : public testing::TestWithParam<std::tuple<bool, ByteOrder>> {
 protected:
  void SetUp() override {
    FakeObject object = Library();
    std::tie(object.is_64_bit, object.order) = GetParam();
    const TempFolder folder = ASSERT_OK(TempFolder::Create());
    ASSERT_OK(WriteElf(object, folder / "deep/lib"));
    module_ = dwfl_report_elf(session_.get(), "lib", (folder / "deep/lib").c_str(), -1, 0, true);
    ASSERT_NE(module_, nullptr) << dwfl_errmsg(-1);
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  const Dwfl_Callbacks callbacks_ = {};
  const std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_{dwfl_begin(&callbacks_), dwfl_end};
  Dwfl_Module* module_ = nullptr;
  Dwarf_Addr bias_ = 0;
};

INSTANTIATE_TEST_SUITE_P(EachClassAndOrder, WrittenElf,
                         testing::Combine(testing::Bool(),
                                          testing::Values(ByteOrder::little, ByteOrder::big)));

TEST_P(WrittenElf, HasItsSymbolsAndBuildId) {
  EXPECT_STREQ(dwfl_module_addrname(module_, 0x2010ff), "outer");
  EXPECT_STREQ(dwfl_module_addrname(module_, 0x201100), "hidden");
  EXPECT_EQ(dwfl_module_addrname(module_, 0x201108), nullptr);
  const unsigned char* id = nullptr;
  ASSERT_EQ(dwfl_module_build_id(module_, &id, &bias_), 3);
  EXPECT_EQ(id[2], 3);
}

TEST_P(WrittenElf, HasItsLinesAndInlines) {
  for (const auto& [address, expected] : {std::pair{0x20101f, 300}, {0x201020, 7}}) {
    int line = 0;
    EXPECT_STREQ(dwfl_lineinfo(dwfl_module_getsrc(module_, address), nullptr, &line, nullptr,
                               nullptr, nullptr),
                 "/src/outer.c");
    EXPECT_EQ(line, expected);
  }
  Dwarf_Die* scopes = nullptr;
  ASSERT_GT(dwarf_getscopes(dwfl_module_addrdie(module_, 0x20102f, &bias_), 0x20102f, &scopes), 0);
  EXPECT_STREQ(dwarf_diename(&scopes[0]), "inner");
  free(scopes);
}

TEST_P(WrittenElf, HasItsFrameSizes) {
  Dwarf_Frame* frame = nullptr;
  ASSERT_EQ(dwarf_cfi_addrframe(dwfl_module_eh_cfi(module_, &bias_), 0x201050, &frame), 0);
  Dwarf_Op* rule = nullptr;
  size_t operations = 0;
  ASSERT_EQ(dwarf_frame_cfa(frame, &rule, &operations), 0);
  EXPECT_EQ(rule->number2, 200U);
  free(frame);
}

TEST(WriteElf, RefusesWhatNoFileCouldHold) {
  FakeObject object = Library();
  object.symbols[1].address = ElfAddress{0x202000};
  EXPECT_THAT(ErrorOf(WriteElf(object, "unused")), HasSubstr("'hidden' at 0x202000 is in no"));
  object.segments.push_back({FileOffset{0x1fff}, ElfAddress{0x202000}, 0x1000});
  EXPECT_THAT(ErrorOf(WriteElf(object, "unused")), HasSubstr("overlaps"));
  object.segments[1].offset = FileOffset{UINT64_MAX};
  EXPECT_THAT(ErrorOf(WriteElf(object, "unused")), HasSubstr("at most"));
}

TEST(KallsymsText, HasKernelsAndModulesOnly) {
  const FakeObject objects[] = {
      Library(),
      {.kind = FakeObject::Kind::kKernel, .symbols = {{"_text", ElfAddress{0xffff0000}}}},
      {.name = "tun",
       .kind = FakeObject::Kind::kModule,
       .symbols = {{"xmit", ElfAddress{0x10}, 0, FakeSymbol::Binding::kLocal}}}};
  EXPECT_EQ(KallsymsText(objects), "00000000ffff0000 T _text\n0000000000000010 t xmit\t[tun]\n");
}

}  // namespace
}  // namespace perfrig
