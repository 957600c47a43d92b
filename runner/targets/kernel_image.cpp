#include "runner/targets/kernel_image.h"

namespace perfrig {

// The offsets are those of the kernel's boot protocols: Documentation/arch/x86/boot.rst and
// Documentation/arch/arm64/booting.rst.
Result<std::string> ImageArchitecture(Bytes image) {
  const auto has = [&](size_t offset, std::string_view magic) {
    return image.size() >= offset && AsText(image).substr(offset).starts_with(magic);
  };
  if (has(0x202, "HdrS")) {
    constexpr size_t kLoadFlags = 0x236;
    if (image.size() > kLoadFlags && (image[kLoadFlags] & std::byte{1}) != std::byte{})
      return "x86_64";
    return Fail("a 32-bit x86 kernel; perfrig needs x86-64 or arm64");
  }
  // Of the two, only arm64 comes as plain gzip (Image.gz) or as EFI zboot.
  if (has(0x38, "ARM\x64") || has(0, "\x1f\x8b") || has(4, "zimg")) return "aarch64";
  if (has(0, "\177ELF")) {
    return Fail("an ELF file; give arch/x86/boot/bzImage or arch/arm64/boot/Image, not vmlinux");
  }
  return Fail("not an x86-64 bzImage or an arm64 Image");
}

}  // namespace perfrig
