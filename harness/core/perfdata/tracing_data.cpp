#include "harness/core/perfdata/tracing_data.h"

#include "harness/core/base/byte_cursor.h"
#include "harness/core/base/byte_writer.h"
#include "harness/core/base/text.h"

namespace perfrig {
namespace {

constexpr std::string_view kMagic = "\x17\x08\x44tracing";

std::string_view ValueAfter(std::string_view text, std::string_view label) {
  const size_t start = text.find(label);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + label.size());
  return text.substr(0, text.find('\n'));
}

template <typename Size>
std::string ReadSized(ByteCursor& in) {
  return std::string(AsText(in.ReadBytes(in.Read<Size>())));
}

template <typename Size>
void WriteSized(std::string_view text, ByteWriter& out) {
  out.Write(static_cast<Size>(text.size()));
  out.WriteBytes(AsBytes(text));
}

void ReadSystem(ByteCursor& in, std::string_view system, std::vector<TracepointFormat>& formats) {
  constexpr size_t kLongestName = 255;
  for (auto count = in.Read<uint32_t>(); count > 0 && in.ok(); --count) {
    formats.push_back({std::string(system.substr(0, kLongestName)), ReadSized<uint64_t>(in)});
  }
}

}  // namespace

std::string_view TracepointFormat::name() const { return ValueAfter(text, "name: "); }

std::optional<uint64_t> TracepointFormat::id() const {
  return ParseUnsigned(ValueAfter(text, "\nID: "));
}

Result<TracingData> DecodeTracingData(std::string_view stored) {
  ByteCursor start(AsBytes(stored), ByteOrder::native);
  if (AsText(start.ReadBytes(kMagic.size())) != kMagic) return Fail("tracing data has no magic");
  start.ReadCString();  // The version. Later ones only append.
  TracingData data{.order = start.Read<uint8_t>() != 0 ? ByteOrder::big : ByteOrder::little};
  ByteCursor in(start.ReadBytes(start.remaining()), data.order);
  data.long_size = in.Read<uint8_t>();
  data.page_size = in.Read<uint32_t>();
  for (std::string* header : {&data.page_header, &data.event_header}) {
    in.ReadCString();
    *header = ReadSized<uint64_t>(in);
  }
  ReadSystem(in, "ftrace", data.formats);
  for (auto systems = in.Read<uint32_t>(); systems > 0 && in.ok(); --systems) {
    ReadSystem(in, in.ReadCString(), data.formats);
  }
  in.Skip(in.Read<uint32_t>());  // kallsyms, which perf no longer reads or fills in.
  data.printk_formats = ReadSized<uint32_t>(in);
  if (!in.ok()) return Fail("tracing data of {} bytes is too short for its fields", stored.size());
  return data;
}

std::string EncodeTracingData(const TracingData& data) {
  ByteWriter out(data.order);
  out.WriteBytes(AsBytes(kMagic));
  out.WriteCString("0.6");
  out.Write<uint8_t>(data.order == ByteOrder::big ? 1 : 0);
  out.Write(data.long_size);
  out.Write(data.page_size);
  out.WriteCString("header_page");
  WriteSized<uint64_t>(data.page_header, out);
  out.WriteCString("header_event");
  WriteSized<uint64_t>(data.event_header, out);
  out.Write<uint32_t>(0);  // ftrace's own events do as well among the others.
  out.Write(static_cast<uint32_t>(data.formats.size()));
  for (const TracepointFormat& format : data.formats) {
    out.WriteCString(format.system);
    out.Write<uint32_t>(1);
    WriteSized<uint64_t>(format.text, out);
  }
  WriteSized<uint32_t>("", out);
  WriteSized<uint32_t>(data.printk_formats, out);
  WriteSized<uint64_t>("", out);  // The names of tasks.
  return std::string(AsText(out.bytes()));
}

}  // namespace perfrig
