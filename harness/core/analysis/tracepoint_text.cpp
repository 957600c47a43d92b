#include "harness/core/analysis/tracepoint_text.h"

#include <absl/strings/str_split.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <traceevent/event-parse.h>
#include <unistd.h>

#include <csignal>
#include <unordered_map>

#include "harness/core/analysis/tracepoint_guard.h"
#include "harness/core/perfdata/tracing_data.h"

namespace perfrig {
namespace {

// libtraceevent's own words for a format that it cannot use.
constexpr std::string_view kUnprintable = "[FAILED TO PARSE]";
// Each failed trial may have taken a second.
constexpr int kMostFailedTrials = 3;
constexpr size_t kRemembered = 16384;
constexpr size_t kLongestRemembered = 512;

// libtraceevent crashes or spins on some malformed formats, so each is tried in a child first.
bool Survives(const std::function<void()>& trial) {
  const pid_t child = fork();
  if (child == 0) {
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGXCPU}) {
      std::signal(signal, [](int) { _exit(1); });
    }
    const rlimit seconds{1, 2};
    setrlimit(RLIMIT_CPU, &seconds);
    close(STDERR_FILENO);
    trial();
    _exit(0);
  }
  int status = 0;
  // With no way to try it, the format gets the trust that perf gives it.
  return child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 || status == 0;
}

}  // namespace

class TracepointText::Printer {
 public:
  Printer(TracingData data, const FunctionFinder& find_function)
      : data_(std::move(data)), find_function_(find_function) {
    tep_set_loglevel(TEP_LOG_NONE);
    const auto endian = [](ByteOrder order) {
      return order == ByteOrder::big ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN;
    };
    tep_set_flag(tep_.get(), TEP_NSEC_OUTPUT);
    tep_set_file_bigendian(tep_.get(), endian(data_.order));
    tep_set_local_bigendian(tep_.get(), endian(ByteOrder::native));
    tep_set_long_size(tep_.get(), KernelLongSize());
    tep_set_function_resolver(tep_.get(), FindFunction, this);
    for (const absl::string_view line : absl::StrSplit(data_.printk_formats, '\n')) {
      const size_t colon = line.find(" : ");
      if (colon == absl::string_view::npos || line.size() < colon + 6) continue;
      const std::string text(line);
      tep_register_print_string(tep_.get(), &text[colon + 3], strtoull(text.c_str(), nullptr, 16));
    }
    for (const TracepointFormat& format : data_.formats) {
      if (const std::optional<uint64_t> id = format.id()) formats_[*id].source = &format;
    }
    trace_seq_init(&text_);
  }
  Printer(const Printer&) = delete;
  ~Printer() { trace_seq_destroy(&text_); }

  std::string_view Print(uint64_t id, Bytes raw, Cpu cpu, uint64_t generation) {
    const auto found = formats_.find(id);
    if (found == formats_.end()) return {};
    Format& format = found->second;
    if (!format.tried) Prepare(format);

    // libtraceevent takes a microsecond for a record, and most are the same as a recent one.
    const std::string_view fields = AsText(raw).substr(std::min(format.unprinted_size, raw.size()));
    Recent& recent = recent_[(std::hash<std::string_view>()(fields) + id) % recent_.size()];
    if (recent.format == &format && recent.generation == generation && recent.fields == fields) {
      return recent.text;
    }
    const std::string_view text = Print(format, raw, cpu);
    if (text == kUnprintable || fields.size() + text.size() > kLongestRemembered) return text;
    recent.format = &format;
    recent.generation = generation;
    recent.fields = fields;
    return recent.text = text;
  }

 private:
  struct Format {
    const TracepointFormat* source = nullptr;
    bool tried = false;
    tep_event* event = nullptr;
    size_t unprinted_size = 0;  // Of the fields that all records start with, such as the pid.
    std::optional<TracepointGuard> guard;
  };

  struct Recent {
    const Format* format = nullptr;
    uint64_t generation = 0;
    std::string fields;
    std::string text;
  };

  // The recorder's own long may be narrower than its kernel's, which the page header shows.
  int KernelLongSize() const {
    const size_t commit = data_.page_header.find("commit;");
    const size_t size = data_.page_header.find("size:", commit);
    const int bytes =
        size == std::string::npos ? data_.long_size : data_.page_header[size + 5] - '0';
    return bytes == 4 ? 4 : 8;
  }

  static char* FindFunction(void* self, unsigned long long* address, char** module) {
    auto& printer = *static_cast<Printer*>(self);
    if (!printer.find_function_) return nullptr;
    printer.function_ = printer.find_function_(Address{*address});
    if (!printer.function_) return nullptr;
    *address = Raw(printer.function_->start);
    *module = nullptr;
    return printer.function_->name.data();
  }

  void Parse(Format& format) {
    const TracepointFormat& source = *format.source;
    tep_parse_format(tep_.get(), &format.event, source.text.data(), source.text.size(),
                     source.system.c_str());
    if (format.event == nullptr) return;
    format.guard = TracepointGuard::For(*format.event);
    const tep_format_field* first = format.event->format.fields;
    if (first != nullptr && source.text.find("REC->common_") == std::string::npos) {
      format.unprinted_size = first->offset;
    }
  }

  void Prepare(Format& format) {
    format.tried = true;
    const bool safe = failed_trials_ < kMostFailedTrials && Survives([&] {
                        tep_reset_function_resolver(tep_.get());
                        Parse(format);
                        for (const std::byte filler : {std::byte{0}, std::byte{1}}) {
                          ByteWriter record(data_.order);
                          record.Write(static_cast<uint16_t>(format.source->id().value_or(0)));
                          record.WriteBytes(std::vector(size_t{4096}, filler));
                          Print(format, record.bytes(), Cpu{0});
                        }
                      });
    if (safe) return Parse(format);
    ++failed_trials_;
  }

  std::string_view Print(const Format& format, Bytes raw, Cpu cpu) {
    std::copy(raw.begin(), raw.end(), buffer_.get());
    if (used_ > raw.size())
      std::fill(buffer_.get() + raw.size(), buffer_.get() + used_, std::byte{0});
    used_ = raw.size();
    if (!format.guard || !format.guard->Allows(buffer_.get())) return kUnprintable;
    tep_record record{.size = static_cast<int>(raw.size()), .data = buffer_.get(), .cpu = Raw(cpu)};
    // libtraceevent finds the format again, by the id that the record starts with.
    if (tep_find_event_by_record(tep_.get(), &record) != format.event) return kUnprintable;
    trace_seq_reset(&text_);
    tep_print_event(tep_.get(), &text_, &record, "%s", TEP_PRINT_INFO);
    return text_.state == TRACE_SEQ__GOOD
               ? std::string_view(text_.buffer, strnlen(text_.buffer, text_.len))
               : kUnprintable;
  }

  TracingData data_;
  const FunctionFinder& find_function_;
  std::optional<KernelFunction> function_;
  std::unique_ptr<tep_handle, void (*)(tep_handle*)> tep_{tep_alloc(), tep_free};
  std::unordered_map<uint64_t, Format> formats_;
  std::vector<Recent> recent_ = std::vector<Recent>(kRemembered);
  int failed_trials_ = 0;
  std::unique_ptr<std::byte[]> buffer_ =
      std::make_unique<std::byte[]>(TracepointGuard::kBufferSize);
  size_t used_ = 0;
  trace_seq text_{};
};

TracepointText::TracepointText(const Metadata& metadata, FunctionFinder find_function)
    : metadata_(metadata), find_function_(std::move(find_function)) {}

TracepointText::~TracepointText() = default;

std::string_view TracepointText::Of(const Event& event, const Sample& sample) {
  const std::optional<std::string>& stored = metadata_.features.tracing_data;
  if (event.attr.type != EventType::kTracepoint || sample.raw.empty() || !stored) return {};
  if (!printer_) {
    printer_ = std::make_unique<Printer>(DecodeTracingData(*stored).value_or(TracingData()),
                                         find_function_);
  }
  return printer_->Print(event.attr.config, sample.raw.bytes(), sample.cpu, generation_);
}

}  // namespace perfrig
