#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "support/json.h"

namespace clinic {

/// A date and time. One without a zone compares only with others from the same clock.
struct Moment {
  std::int64_t seconds = 0;  ///< Since 1970, in UTC if it has a zone.
  bool has_zone = false;

  /// From "2026-03-01 23:59", with or without seconds, and perhaps a zone: "Z", "UTC" or "-05:00".
  static std::optional<Moment> parse(const std::string& text);

  [[nodiscard]] std::string text() const;
};
CLINIC_JSON(Moment, seconds, has_zone)

}  // namespace clinic
