#include "profile/ncu_output.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "profile/derived_metrics.h"
#include "profile/kernel_name.h"
#include "profile/metrics.h"
#include "profile/ncu_rows.h"
#include "profile/ncu_source.h"
#include "support/text.h"

namespace clinic {

RawPage::RawPage(const std::string& page) {
  for (std::string& line : lines_of(page)) {
    const Row row = ncu_row(line);
    if (row[0] == "ID") header_ = row;
    if (!is_digits(row[0]) || header_.empty()) continue;
    launches_.push_back(
        {ncu_field(header_, row, "Kernel Name"),
         ncu_field(header_, row, "device__attribute_display_name"),
         ncu_number(ncu_field(header_, row, metric::kNanoseconds)).value_or(NAN) / 1e9});
    rows_.push_back(std::move(line));
  }
  if (rows_.empty()) throw std::runtime_error("its report holds no kernel");
}

std::size_t RawPage::longest_launch() const {
  return static_cast<std::size_t>(
      std::ranges::max_element(launches_, {}, &ProfiledLaunch::seconds) - launches_.begin());
}

Profile RawPage::profile_of(std::size_t launch, Code code) const {
  const Row row = ncu_row(rows_.at(launch));
  Profile profile;
  profile.kernel = short_name_of(launches_[launch].symbol);
  for (std::size_t i = 0; i < std::min(header_.size(), row.size()); ++i) {
    if (const auto value = ncu_number(row[i])) profile.metrics[header_[i]] = *value;
  }
  double seconds = 0;
  for (const ProfiledLaunch& each : launches_) seconds += each.seconds;
  profile.share_of_time = launches_[launch].seconds / seconds;
  profile.code = std::move(code);
  derive_metrics(profile);
  return profile;
}

std::vector<double> metric_of_launches(const std::string& raw_page, const char* name) {
  const RawPage page(raw_page);
  std::vector<double> values;
  for (std::size_t i = 0; i < page.launches().size(); ++i) {
    if (std::isnan(values.emplace_back(page.profile_of(i)[name])))
      throw std::runtime_error("its report holds no counters");
  }
  return values;
}

Profile parse_profile(const NcuPages& pages) {
  const RawPage raw(pages.raw);
  if (std::isnan(raw.launches().front().seconds))
    throw std::runtime_error("its report holds no counters");
  const SourcePage source(pages.source);
  Profile profile = raw.profile_of(raw.longest_launch(), source.located(source.instructions()));
  if (profile.code.size() == 0) throw std::runtime_error("its report holds no instructions");
  profile.source = source.texts_of(profile.code);
  for (std::size_t i = 0; i < raw.launches().size(); ++i) {
    const Profile each = raw.profile_of(i);
    profile.launches.push_back({each.kernel, raw.launches()[i].seconds, each[metric::kDramBytes],
                                each[metric::kRequestedLoadBytes],
                                each[metric::kRequestedStoreBytes]});
  }
  return profile;
}

}  // namespace clinic
