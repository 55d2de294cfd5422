#include "intake/moment.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <chrono>
#include <regex>

namespace clinic {

std::optional<Moment> Moment::parse(const std::string& text) {
  static const std::regex form(
      R"((\d{4})-(\d\d?)-(\d\d?)(?:T| +)([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)? *)"
      R"((Z|UTC|([+-])(0\d|1[0-4])(?::?([0-5]\d))?)?)",
      std::regex::icase);
  std::smatch parts;
  if (text.size() > 64 || !std::regex_match(text, parts, form)) return std::nullopt;
  const auto number = [&](std::size_t i) { return parts[i].matched ? std::stoi(parts[i]) : 0; };

  const auto date = std::chrono::year(number(1)) / number(2) / number(3);
  if (!date.ok()) return std::nullopt;
  const int minutes_east = (parts[8] == "-" ? -1 : 1) * ((60 * number(9)) + number(10));
  const auto time = std::chrono::sys_days(date) + std::chrono::hours(number(4)) +
                    std::chrono::minutes(number(5) - minutes_east) +
                    std::chrono::seconds(number(6));
  return Moment{time.time_since_epoch().count(), parts[7].matched};
}

std::string Moment::text() const {
  return fmt::format("{:%Y-%m-%d %H:%M:%S}{}", fmt::gmtime(static_cast<std::time_t>(seconds)),
                     has_zone ? " UTC" : "");
}

}  // namespace clinic
