#include "rules/problem_rules.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "profile/metrics.h"
#include "rules/rules.h"
#include "testing/fixtures.h"

namespace clinic {
namespace {

/// On a card whose DRAM is rated at 1 TB/s, for a problem that needs 200 MB.
std::vector<Finding> findings_for(std::vector<LaunchTraffic> launches) {
  Profile profile;
  profile.metrics = {
      {metric::kDramBytes, 9e7}, {metric::kDramBusy, 90}, {metric::kNanoseconds, 1e5}};
  profile.launches = std::move(launches);
  return diagnose_problem({&profile, 1}, 2e8).findings;
}

TEST(ExcessTraffic, IsNamedByWhetherOneKernelStoresItForAnother) {
  EXPECT_EQ(findings_for({{"add", 2e-4, 2e8, 1e8, 1e8}, {"scale", 2e-4, 2e8, 1e8, 1e8}}).at(0).name,
            "intermediate_arrays");
  EXPECT_EQ(findings_for({{"softmax", 4e-4, 4e8, 3e8, 1e8}}).at(0).name, "repeated_passes");
}

TEST(ExcessTraffic, IsNoFindingIfItCostsLittleOrWasNotAskedFor) {
  EXPECT_THAT(findings_for({{"fused", 2e-4, 2e8, 1e8, 1e8}}), testing::IsEmpty());
  EXPECT_THAT(findings_for({{"arithmetic", 1e-2, 4e8, 3e8, 1e8}}), testing::IsEmpty());
  EXPECT_THAT(findings_for({{"strided", 9e-4, 9e8, 1e8, 1e8}}), testing::IsEmpty());
}

TEST(SeveralKernels, HaveTheirFaultsWeighedByTheirSharesOfTheTime) {
  const auto kernel = [](const char* lesson, double share) {
    Profile profile = parse_profile(recorded_pages(lesson, "starter"));
    profile.share_of_time = share;
    return profile;
  };
  const std::vector<Profile> call{kernel("05-bank-conflicts", 0.2), kernel("02-coalescing", 0.8)};
  const Finding alone = diagnose(call[1]).findings.at(0);
  const std::vector<Finding> findings = diagnose_problem(call).findings;
  ASSERT_THAT(findings, testing::Contains(testing::Field(&Finding::name, "bank_conflicts")));
  EXPECT_EQ(findings[0].name, "uncoalesced_access");
  EXPECT_DOUBLE_EQ(findings[0].weight, 0.8 * alone.weight);
  EXPECT_LT(findings[0].gain, 5) << "The other kernel keeps a fifth of the time.";
  EXPECT_THAT(findings[0].text, testing::HasSubstr("which has 80% of the kernels' time"));
}

}  // namespace
}  // namespace clinic
