# The build step of perfrig_embed(): writes FILES into OUTPUT as string literals.
set(entries "")
list(LENGTH FILES count)
foreach(path IN LISTS FILES)
  file(READ ${path} text)
  string(APPEND entries "{\"${path}\", R\"embedded(${text})embedded\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include <array>
#include \"harness/core/base/embedded_file.h\"
namespace perfrig {
using namespace std::literals;
constexpr std::array<EmbeddedFile, ${count}> kFiles = {{\n${entries}}};
extern const std::span<const EmbeddedFile> ${VARIABLE} = kFiles;
}
")
