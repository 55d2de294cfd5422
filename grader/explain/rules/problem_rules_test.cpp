#include "rules/problem_rules.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "profile/metrics.h"

namespace clinic {
namespace {

/// On a card whose DRAM is rated at 1 TB/s, for a problem that needs 200 MB.
std::vector<Finding> findings_for(std::vector<LaunchTraffic> launches) {
  Profile profile;
  profile.metrics = {
      {metric::kDramBytes, 9e7}, {metric::kDramBusy, 90}, {metric::kNanoseconds, 1e5}};
  profile.launches = std::move(launches);
  return diagnose_problem(profile, 2e8).findings;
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

}  // namespace
}  // namespace clinic
