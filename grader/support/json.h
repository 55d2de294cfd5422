#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

/// An empty optional travels as null.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) {
    out = value ? json(*value) : json(nullptr);
  }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional<T>(in.get<T>());
  }
};

/// Makes a struct convertible to and from a JSON object with these members.
#define CLINIC_JSON NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE

namespace clinic {

using Json = nlohmann::json;

/// Valid JSON whatever bytes the strings hold, since they may come from learner code.
inline std::string dump(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace clinic
