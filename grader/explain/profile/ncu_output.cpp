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
namespace {

Profile profile_with_source(const RawPage& raw, std::size_t launch, const std::string& page) {
  const SourcePage source(page);
  Profile profile = raw.profile_of(launch, source.located(source.instructions()));
  if (profile.code.size() == 0) throw std::runtime_error("its report holds no instructions");
  profile.source = source.texts_of(profile.code);
  return profile;
}

}  // namespace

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

double RawPage::share_of(const std::string& symbol) const {
  double own = 0;
  double all = 0;
  for (const ProfiledLaunch& each : launches_) {
    own += each.symbol == symbol ? each.seconds : 0;
    all += each.seconds;
  }
  return own / all;
}

std::vector<ProfiledKernel> RawPage::kernels() const {
  std::vector<ProfiledKernel> all;
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < launches_.size(); ++i) {
    const auto [place, is_new] = places.try_emplace(launches_[i].symbol, all.size());
    if (is_new) all.push_back({i});
    ProfiledKernel& own = all[place->second];
    ++own.launches;
    own.seconds += std::fmax(launches_[i].seconds, 0);
    if (launches_[i].seconds > launches_[own.longest_launch].seconds) own.longest_launch = i;
  }
  std::ranges::stable_sort(all, std::greater(), &ProfiledKernel::seconds);
  return all;
}

std::vector<std::size_t> RawPage::other_notable_launches() const {
  const std::string& first = launches_[longest_launch()].symbol;
  std::vector<std::size_t> notable;
  for (const ProfiledKernel& kernel : kernels()) {
    const std::string& symbol = launches_[kernel.longest_launch].symbol;
    if (symbol != first && share_of(symbol) >= kLeastShareOfCall)
      notable.push_back(kernel.longest_launch);
  }
  return notable;
}

Profile RawPage::profile_of(std::size_t launch, Code code) const {
  const Row row = ncu_row(rows_.at(launch));
  Profile profile;
  profile.kernel = short_name_of(launches_[launch].symbol);
  for (std::size_t i = 0; i < std::min(header_.size(), row.size()); ++i) {
    if (const auto value = ncu_number(row[i])) profile.metrics[header_[i]] = *value;
  }
  profile.share_of_time = share_of(launches_[launch].symbol);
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
  Profile profile = profile_with_source(raw, raw.longest_launch(), pages.source);
  for (std::size_t i = 0; i < raw.launches().size(); ++i) {
    const Profile each = raw.profile_of(i);
    profile.launches.push_back({each.kernel, raw.launches()[i].seconds, each[metric::kDramBytes],
                                each[metric::kRequestedLoadBytes],
                                each[metric::kRequestedStoreBytes]});
  }
  return profile;
}

std::vector<Profile> parse_profiles(const NcuPages& pages) {
  std::vector<Profile> profiles{parse_profile(pages)};
  const RawPage raw(pages.raw);
  const std::vector<std::size_t> others = raw.other_notable_launches();
  for (std::size_t i = 0; i < pages.other_sources.size(); ++i)
    profiles.push_back(profile_with_source(raw, others.at(i), pages.other_sources[i]));
  return profiles;
}

}  // namespace clinic
