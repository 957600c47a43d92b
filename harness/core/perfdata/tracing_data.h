// The TRACING_DATA feature: copies of the tracefs files that describe a recording's tracepoints.
#pragma once

#include <string>
#include <vector>

#include "harness/core/base/bytes.h"
#include "harness/core/base/result.h"

namespace perfrig {

struct TracepointFormat {
  // From the "name:" and "ID:" lines of the text. The id is the attr's config.
  std::string_view name() const;
  std::optional<uint64_t> id() const;

  std::string system;  // Such as "sched".
  std::string text;    // The tracepoint's `format` file.
  bool operator==(const TracepointFormat&) const = default;
};

struct TracingData {
  ByteOrder order = ByteOrder::native;
  uint8_t long_size = 8;
  uint32_t page_size = 4096;
  std::string page_header;
  std::string event_header;
  std::vector<TracepointFormat> formats;
  std::string printk_formats;  // Lines of `ADDRESS : "text"`, for fields that point to strings.
  bool operator==(const TracingData&) const = default;
};

// To and from Features::tracing_data.
Result<TracingData> DecodeTracingData(std::string_view stored);
std::string EncodeTracingData(const TracingData& data);

}  // namespace perfrig
