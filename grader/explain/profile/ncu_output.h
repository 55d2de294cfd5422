#pragma once

#include <string>

#include "profile/profile.h"

// Reads the pages of a report, as Nsight Compute prints them in CSV.

namespace clinic {

struct NcuPages {
  std::string raw;     ///< A row of metrics for each launch.
  std::string source;  ///< The instructions of the longest launch, under their source lines.
  std::vector<std::string> other_sources{};  ///< The same for RawPage::other_notable_launches().
};

/// One row of the raw page.
struct ProfiledLaunch {
  std::string symbol;
  std::string card;
  double seconds = 0;  ///< NaN if it was not measured.
};

/// All the launches of one kernel.
struct ProfiledKernel {
  std::size_t longest_launch = 0;
  std::size_t launches = 0;
  double seconds = 0;  ///< Of those that were measured.
};

/// A page's rows stay text until they are asked for, since a report may have thousands.
class RawPage {
 public:
  /// Throws if it holds no launch.
  explicit RawPage(const std::string& page);

  [[nodiscard]] const std::vector<ProfiledLaunch>& launches() const { return launches_; }
  /// From 0.
  [[nodiscard]] std::size_t longest_launch() const;
  /// The costliest first.
  [[nodiscard]] std::vector<ProfiledKernel> kernels() const;
  /// The longest launch of each other kernel that takes a notable share of the time.
  [[nodiscard]] std::vector<std::size_t> other_notable_launches() const;
  /// With what can be worked out in place of any metric that it lacks.
  [[nodiscard]] Profile profile_of(std::size_t launch, Code code = Code()) const;

 private:
  [[nodiscard]] double share_of(const std::string& symbol) const;

  std::vector<std::string> header_;
  std::vector<std::string> rows_;
  std::vector<ProfiledLaunch> launches_;
};

/// A metric of each launch. Throws if one lacks it.
std::vector<double> metric_of_launches(const std::string& raw_page, const char* name);

/// The longest launch. Throws if the pages are not what was asked for.
Profile parse_profile(const NcuPages& pages);
/// That, and then the other notable launches.
std::vector<Profile> parse_profiles(const NcuPages& pages);

}  // namespace clinic
