# The build step of perfrig_embed(): writes FILES into OUTPUT as string literals. They are escaped
# byte by byte, so a file's encoding and line ends stay as they are.
set(entries "")
list(LENGTH FILES count)
foreach(path IN LISTS FILES)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "{R\"path(${path})path\", \"${bytes}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include <array>
#include \"harness/core/base/embedded_file.h\"
namespace perfrig {
using namespace std::literals;
constexpr std::array<EmbeddedFile, ${count}> kFiles = {{\n${entries}}};
extern const std::span<const EmbeddedFile> ${VARIABLE} = kFiles;
}
")
