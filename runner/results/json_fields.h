// Structs to and from JSON, from one description of their fields. This brings in the JSON library,
// so only .cpp files include it.
//
//   void Describe(auto& io, Hint& hint) { io("label", hint.label); io.Optional("text", hint.text);
//   }
#pragma once

#include <absl/strings/escaping.h>

#include <nlohmann/json.hpp>

#include "harness/suite/case_result.h"

namespace perfrig {

using Json = nlohmann::ordered_json;

// One line, with any bytes that are not UTF-8 replaced.
inline std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

class JsonWriter {
 public:
  template <typename T>
  static Json From(const T& value) {
    if constexpr (std::is_same_v<T, Status>) {
      return StatusName(value);
    } else if constexpr (std::is_arithmetic_v<T> || std::is_convertible_v<T, std::string_view>) {
      return value;
    } else if constexpr (requires { value.has_value(); }) {
      return value ? From(*value) : Json();
    } else if constexpr (requires { value.begin(); }) {
      Json list = Json::array();
      for (const auto& element : value) list.push_back(From(element));
      return list;
    } else {
      JsonWriter writer;
      // A description takes what it may fill in; a writer changes nothing.
      Describe(writer, const_cast<T&>(value));
      return std::move(writer.object_);
    }
  }

  void operator()(const char* key, const auto& field) { object_[key] = From(field); }
  // Always written, but a reader can do without it.
  void Lenient(const char* key, const auto& field) { (*this)(key, field); }
  // Written for other programs' sake, and never read.
  void Derived(const char* key, const auto& value) { (*this)(key, value); }
  // Left out when it is empty or has the value `usual`.
  template <typename T>
  void Optional(const char* key, const T& field, const T& usual = {}) {
    if constexpr (requires { field.empty(); }) {
      if (field.empty()) return;
    } else if constexpr (requires { field.has_value(); }) {
      if (!field) return;
    } else if (field == usual) {
      return;
    }
    (*this)(key, field);
  }

 private:
  Json object_ = Json::object();
};

// Keeps the first mistake, with the keys that lead to it. Keys that it does not know are ignored,
// so that a later release can add some.
class JsonReader {
 public:
  template <typename T>
  static Result<void> Into(const Json& json, T& value) {
    if constexpr (std::is_same_v<T, Status>) {
      if (!json.is_string()) return Mismatch("a status", json);
      value = PERFRIG_TRY(ParseStatus(json.get_ref<const std::string&>()));
    } else if constexpr (std::is_same_v<T, std::string>) {
      if (!json.is_string()) return Mismatch("text", json);
      value = json.get<T>();
    } else if constexpr (std::is_same_v<T, bool>) {
      if (!json.is_boolean()) return Mismatch("true or false", json);
      value = json.get<T>();
    } else if constexpr (std::is_floating_point_v<T>) {
      // JSON has null for a value that is not finite.
      if (!json.is_number() && !json.is_null()) return Mismatch("a number", json);
      value = json.is_null() ? std::nan("") : json.get<T>();
    } else if constexpr (std::is_integral_v<T>) {
      if (std::is_signed_v<T> ? !json.is_number_integer() : !json.is_number_unsigned()) {
        return Mismatch("a whole number", json);
      }
      value = json.get<T>();
    } else if constexpr (requires { value.has_value(); }) {
      if (!json.is_null()) return Into(json, value.emplace());
    } else if constexpr (requires { value.begin(); }) {
      if (!json.is_array()) return Mismatch("a list", json);
      value.assign(json.size(), {});
      for (size_t i = 0; i < value.size(); ++i) {
        const auto read = Into(json[i], value[i]);
        if (!read) return InContext(fmt::format("item {}", i + 1), read.error());
      }
    } else {
      if (!json.is_object()) return Mismatch("an object", json);
      JsonReader reader(json);
      Describe(reader, value);
      return std::move(reader.status_);
    }
    return {};
  }

  static Result<Json> Parse(std::string_view text) {
    try {
      return Json::parse(text);
    } catch (const Json::exception& error) {
      const std::string_view what = error.what();
      return Fail("not JSON: {}", what.substr(what.find("] ") + 2));
    }
  }

  template <typename T>
  static Result<T> ParseAs(std::string_view text) {
    T value;
    PERFRIG_TRY(Into(PERFRIG_TRY(Parse(text)), value));
    return value;
  }

  void operator()(const char* key, auto& field) {
    if (status_ && !object_.contains(key)) status_ = Fail("missing key '{}'", key);
    Lenient(key, field);
  }
  void Lenient(const char* key, auto& field) {
    const auto found = object_.find(key);
    if (status_ && found != object_.end()) status_ = InContext(key, Into(*found, field));
  }
  void Derived(const char* /*key*/, const auto& /*value*/) {}
  template <typename T>
  void Optional(const char* key, T& field, const T& /*usual*/ = {}) {
    Lenient(key, field);
  }

 private:
  explicit JsonReader(const Json& object) : object_(object) {}

  static Failure Mismatch(std::string_view wanted, const Json& found) {
    return Fail("expected {}, found {}", wanted, found.type_name());
  }

  const Json& object_;
  Result<void> status_;
};

// A field of bytes that need not be UTF-8.
void DescribeBinary(auto& io, const char* key, std::string& bytes) {
  std::string encoded = absl::Base64Escape(bytes);
  io(key, encoded);
  if constexpr (std::is_same_v<decltype(io), JsonReader&>) absl::Base64Unescape(encoded, &bytes);
}

}  // namespace perfrig
