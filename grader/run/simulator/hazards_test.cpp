// The cases in testing/simulated/hazards, each in a simulator of its own.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>

#include "host/grading_host.h"
#include "protocol/messages.h"
#include "protocol/remote_device.h"
#include "support/files.h"
#include "support/text.h"

namespace clinic {
namespace {

constexpr const char* kHazardsFolder = "grader/testing/simulated/hazards/";

struct HazardCase {
  std::string name;
  std::string outcome;  ///< "right", or a cause.
  std::string words;
  std::vector<std::size_t> lines{};
};

std::vector<HazardCase> hazard_cases_in(const std::string& text, int architecture) {
  const std::regex heading(R"(// (\w+)(?: from sm_(\d+))?(?:: (.*))?\nCASE\((\w+)\))");
  const std::vector<std::string> lines = lines_of(text);
  std::vector<HazardCase> cases;
  for (std::sregex_iterator found(text.begin(), text.end(), heading), end; found != end; ++found) {
    const bool applies = !(*found)[2].matched || architecture >= std::stoi(found->str(2));
    HazardCase& each = cases.emplace_back(
        HazardCase{found->str(4), applies ? found->str(1) : "right", found->str(3)});
    const std::regex mark("// named by(?: \\w+)* " + each.name + "\\b");
    for (std::size_t line = 0; line < lines.size(); ++line) {
      if (std::regex_search(lines[line], mark)) each.lines.push_back(line + 1);
    }
  }
  return cases;
}

/// Throws what the simulator reports, and otherwise checks the sum.
void run_hazard_case(const GradingHost& host, const std::string& image, const std::string& name,
                     bool is_sample) {
  const Pattern digits{.key = 5, .width = 10};
  struct {
    std::array<char, 64> name{};
    Address in = 0;
    Address total = 0;
    int n = 0;
  } args;
  const std::size_t count = is_sample ? std::size_t{1} << 27 : 1000;
  args.n = static_cast<int>(count);
  name.copy(args.name.data(), args.name.size() - 1);

  RemoteDevice device(host.simulator_command());
  device.open({.sample = is_sample});
  device.load(std::as_bytes(std::span(image)));
  args.in = device.allocate(count * sizeof(int), Memory::device);
  args.total = device.allocate(sizeof(int), Memory::device);
  device.fill(args.in, count, digits);
  device.fill(args.total, 1, {.low = 0x7ff58181, .is_poison = true});
  EXPECT_GT(device.solve(0, std::as_bytes(std::span(&args, 1))).launch_count, 0U);
  if (is_sample) return;

  int total = 0;
  device.download(args.total, std::as_writable_bytes(std::span(&total, 1)));
  std::int64_t expected = 0;
  for (std::size_t i = 0; i < count; ++i) expected += digits.integer_at(i);
  EXPECT_EQ(total, expected);
}

void expect_outcome(const HazardCase& each, const DeviceError& error) {
  ASSERT_EQ(Json(error.cause), each.outcome) << error.what();
  EXPECT_THAT(error.what(), testing::HasSubstr(each.words));
  for (const std::size_t line : each.lines)
    EXPECT_THAT(error.what(), testing::ContainsRegex(fmt::format("(line |cu:){}($|[^0-9])", line)));
}

class Hazards : public testing::TestWithParam<std::pair<std::string, int>> {};

TEST_P(Hazards, AreFoundInWrongKernelsAndInNoOthers) {
  const auto& [file, architecture] = GetParam();
  const GradingHost host =
      GradingHost::inspect(Installation::of_this_program(), fs::current_path());
  const Compiler compiler(host.toolkit, host.facts, host.sandbox,
                          host.installation.prefix / "test-cache/kernel-clinic", architecture);
  const std::string text = read_file(kHazardsFolder + file + ".cu");
  const Compiled compiled =
      compiler.compile({file + ".cu", text, read_file(std::string(kHazardsFolder) + "lesson.h")});
  ASSERT_TRUE(compiled.module) << compiled.diagnostics;
  const std::string image =
      read_file(*compiled.module) + '\0' + read_file(ptx_beside(*compiled.module));

  const std::vector<HazardCase> cases = hazard_cases_in(text, architecture);
  EXPECT_EQ(cases.size(), std::ranges::count_if(lines_of(text), [](const std::string& line) {
              return line.starts_with("CASE(");
            }));
  for (const HazardCase& each : cases) {
    SCOPED_TRACE(each.name);
    try {
      run_hazard_case(host, image, each.name, file == "samples");
      EXPECT_EQ(each.outcome, "right") << "Nothing was reported.";
    } catch (const DeviceError& error) {
      expect_outcome(each, error);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Simulated, Hazards,
                         testing::ValuesIn(std::vector<Hazards::ParamType>{{"races", 90},
                                                                           {"undefined", 90},
                                                                           {"samples", 90},
                                                                           {"library", 90},
                                                                           {"matrices", 90},
                                                                           {"graphs", 90},
                                                                           {"toolkit", 75},
                                                                           {"toolkit", 80},
                                                                           {"toolkit", 90},
                                                                           {"toolkit", 120}}),
                         [](const auto& test) {
                           return fmt::format("{}_sm_{}", test.param.first, test.param.second);
                         });

}  // namespace
}  // namespace clinic
