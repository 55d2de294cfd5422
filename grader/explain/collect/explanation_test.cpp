#include "collect/explanation.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "check/compiled_lesson.h"
#include "course/costs_file.h"
#include "profile/metrics.h"
#include "rules/problem_rules.h"
#include "rules/rules.h"
#include "rules/suspects.h"
#include "support/text.h"
#include "testing/fixtures.h"

namespace clinic {
namespace {

using testing::Contains;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

const Course& real_course() {
  static const Course course(".");
  return course;
}

Profile recorded(const std::string& name, const std::string& kernel) {
  const Lesson& lesson = real_course().find(name);
  return parse_profile(recorded_pages(lesson.id, kernel));
}

std::string starter_line(const std::string& lesson, int line) {
  return lines_of(read_file(real_course().find(lesson).baseline()))
      .at(static_cast<std::size_t>(line) - 1);
}

struct Fault {
  const char* lesson;
  const char* on_line;  ///< Part of the starter's line that should be named, if any.
};

std::string name_of_test(const testing::TestParamInfo<Fault>& test) { return test.param.lesson; }

class RecordedCounters : public testing::TestWithParam<Fault> {};

TEST_P(RecordedCounters, ShowThePlantedFaultInTheStarterAndNotInTheReference) {
  const std::string planted = real_course().find(GetParam().lesson).bottleneck.at(0);
  const Finding first = diagnose(recorded(GetParam().lesson, "starter")).findings.at(0);
  EXPECT_EQ(first.name, planted) << first.text;
  if (GetParam().on_line != nullptr) {
    EXPECT_THAT(starter_line(GetParam().lesson, first.line), HasSubstr(GetParam().on_line));
  }
  EXPECT_THAT(diagnose(recorded(GetParam().lesson, "reference")).findings,
              Not(Contains(Field(&Finding::name, planted))));
}

INSTANTIATE_TEST_SUITE_P(
    H100, RecordedCounters,
    testing::Values(Fault{"01", nullptr}, Fault{"02", "[i]"}, Fault{"03", "echoes[k]"},
                    Fault{"04", "by_bin["}, Fault{"05", "tile[frame][channel]"},
                    Fault{"06", "bent[i] * samples[i]"}, Fault{"07", "i + lag"},
                    Fault{"08", "levels[c.x]"}, Fault{"09", "s[l"}, Fault{"10", "malloc("},
                    Fault{"11", "+= w.x"}, Fault{"12", "v -= x"}, Fault{"13", "args.raw[i]"},
                    Fault{"14", nullptr}, Fault{"15", "% args.period"},
                    Fault{"16", "symbol.values[chip] *"}, Fault{"17", "0.7 *"},
                    Fault{"18", "sinf("}, Fault{"19", "++step) c"},
                    Fault{"20", "tile[threadIdx.x + k]"}, Fault{"21", "atomicAdd("},
                    Fault{"22", "atomicCAS"}, Fault{"23", "tex1Dfetch"}, Fault{"24", "malloc("}),
    name_of_test);

TEST(Counters, OfPartTwosStartersShowEachLessonsFaultFirst) {
  for (const int number : {25, 26, 27, 28, 29, 30, 31, 32, 35, 36, 37, 38, 39}) {
    const Lesson& lesson = real_course().find(std::to_string(number));
    const Costs costs = recorded_costs(lesson).value();
    const Diagnosis diagnosis = diagnose_problem(
        parse_profiles(recorded_pages(lesson.id, "starter")), costs.in_cache ? 0 : costs.bytes);
    EXPECT_EQ(diagnosis.findings.at(0).name, lesson.bottleneck.at(0)) << lesson.id;
  }
}

TEST(Counters, OfTheCasesShowTheirFaultsAndNoResultOfThem) {
  // Some of these are true and are not the case's own: 43's gather, and 45's next step.
  const std::map<std::string, std::vector<std::string>> faults{
      {"41", {"local_memory", "divergent_constant_loads"}},
      {"42", {"uncoalesced_access", "atomic_contention", "special_functions"}},
      {"43", {"load_imbalance", "uncoalesced_access", "integer_division"}},
      {"44", {"lock_contention", "bank_conflicts"}},
      {"45", {"low_occupancy", "redundant_access", "no_reuse"}},
      {"46", {"idle_multiprocessors", "divergence"}}};
  for (const auto& [number, expected] : faults) {
    const Lesson& lesson = real_course().find(number);
    const Diagnosis diagnosis = diagnose_problem(
        parse_profiles(recorded_pages(lesson.id, "starter")), recorded_costs(lesson).value().bytes);
    std::vector<std::string> names;
    std::ranges::transform(diagnosis.findings, std::back_inserter(names), &Finding::name);
    EXPECT_EQ(names, expected) << lesson.id;
  }
}

TEST(Counters, OfTheCorpusShowTheFaultThatIsMarkedInTheSourceAndNoOther) {
  std::size_t programs = 0;
  for (const fs::path& file : sorted_entries(Installation::of_this_program().prefix / "fixtures")) {
    const std::vector<std::string> parts = split(file.filename().string(), '.');
    if (parts[0] != "corpus" || parts[2] != "raw") continue;
    SCOPED_TRACE(parts[1]);
    ++programs;
    const std::string source = read_file("grader/benchmark/corpus/" + parts[1] + ".cu");
    const Profile profile = parse_profile(recorded_pages("corpus", parts[1]));
    const std::vector<Finding> findings = diagnose(profile).findings;
    ASSERT_EQ(findings.empty(), source.find("// fault: ") == std::string::npos);
    if (findings.empty()) continue;
    const Finding& first = findings.front();
    // A fault of the launch has no line in the kernel.
    EXPECT_THAT(first.line > 0 ? profile.source.at({first.file, first.line}) : source,
                HasSubstr("// fault: " + first.name));
  }
  EXPECT_GE(programs, 50);
}

TEST(Counters, AreQuotedAsEvidence) {
  EXPECT_THAT(
      diagnose(recorded("02", "starter")).findings.at(0).text,
      HasSubstr("moves 32 sectors a request where 4 would do, so 88% of the bytes fetched"));
  EXPECT_THAT(diagnose(recorded("05", "starter")).findings.at(0).text,
              HasSubstr("32 passes through shared memory where 1"));
}

TEST(Counters, SayWhenALowIpcIsNothingToFix) {
  EXPECT_THAT(diagnose(recorded("01", "reference")).limit,
              HasSubstr("an IPC of 0.28 is nothing to fix"));
  EXPECT_THAT(diagnose(recorded("16", "reference")).limit, HasSubstr("integer multiply"));

  // On a card with slower memory, DRAM is full of the starter's wasted bytes.
  Profile wasteful = recorded("02", "starter");
  wasteful.metrics[metric::kDramBusy] = 90;
  EXPECT_EQ(diagnose(wasteful).limit, "");
}

TEST(Counters, OfTensorCoresFullOfDoublesAreNotAtTheLimit) {
  Profile profile;
  profile.metrics = {{metric::kTensorBusy, 93}, {metric::kFp64Busy, 0}, {metric::kXuBusy, 0}};
  profile.code = Code({{.text = "DMMA.884 R4, R8, R10, R4", .executed = 1e6}});
  EXPECT_THAT(diagnose(profile).findings, Contains(Field(&Finding::name, "double_precision")));
  profile.code = Code({{.text = "HMMA.16816.F32 R4, R8, R12, R4", .executed = 1e6}});
  EXPECT_THAT(diagnose(profile).findings, testing::IsEmpty());
}

TEST(Counters, BlameIndexedConstantsOnlyIfALoadHasSeveralAddresses) {
  // Lesson 34's starter has these figures on an H200, and all of a warp's lanes want one address.
  Profile profile;
  profile.metrics = {{metric::kHasCounts, 1},
                     {metric::kHasStalls, 1},
                     {metric::kConstantBusy, 97},
                     {metric::kIpc, 2.49}};
  profile.code = Code({{.text = "LDC.64 R2, c[0x3][R15]", .executed = 4.0e8},
                       {.text = "FFMA R0, R2, R4, R0", .executed = 17.7e8}});
  const auto names_it = Contains(Field(&Finding::name, "divergent_constant_loads"));
  EXPECT_THAT(diagnose(profile).findings, Not(names_it));
  profile.metrics[metric::kIpc] /= 2;
  EXPECT_THAT(diagnose(profile).findings, names_it);
}

TEST(Counters, NameWgmmaOnlyOnHopperAndOnlyWhereItIsNotUsed) {
  const auto findings_for = [](double major, const char* instruction) {
    Profile profile;
    profile.metrics = {{metric::kTensorBusy, 45}, {metric::kMajor, major}, {metric::kHasCounts, 1}};
    profile.code = Code({{.text = instruction, .executed = 1e6}});
    return diagnose(profile).findings;
  };
  const auto names_wgmma = Contains(Field(&Finding::name, "no_wgmma"));
  EXPECT_THAT(findings_for(9, "HMMA.16816.F32 R4, R8, R12, R4"), names_wgmma);
  EXPECT_THAT(findings_for(8, "HMMA.16816.F32 R4, R8, R12, R4"), Not(names_wgmma));
  EXPECT_THAT(findings_for(9, "HGMMA.64x256x16.F32 R24, gdesc[UR4], R24"), Not(names_wgmma));
}

TEST(Counters, BlameAShortWaitForLoadsOnlyWhereNoOtherWarpCanFillIt) {
  const auto findings_with = [](double warps) {
    Profile profile;
    profile.metrics = {{metric::kHasStalls, 1},        {metric::kL1Busy, 20},
                       {metric::kIssueBusy, 45},       {metric::kWarps, warps},
                       {stall_metric("selected"), 78}, {stall_metric("long_scoreboard"), 22}};
    return diagnose(profile).findings;
  };
  EXPECT_THAT(findings_with(4), Contains(Field(&Finding::name, "memory_latency")));
  EXPECT_THAT(findings_with(16), testing::IsEmpty());
}

TEST(Counters, GiveTheFiguresSideBySide) {
  const Explanation both =
      explain_counters({recorded("02", "starter")}, {recorded("02", "reference")});
  const auto figure = [&](const char* name) {
    return *std::ranges::find(both.figures, name, &Figure::name);
  };
  EXPECT_NEAR(figure("load efficiency").baseline.value(), 12.5, 0.01);
  EXPECT_NEAR(figure("load efficiency").learner.value(), 100, 0.01);
  EXPECT_NEAR(
      figure("loads delivered").baseline.value() / figure("loads requested").baseline.value(), 8,
      0.1);
  EXPECT_EQ(figure("bank conflicts").learner, std::nullopt);
  EXPECT_EQ(figure("IPC").unit, "of 4");
  double total = 0;
  for (const Figure& stall : both.stalls) total += stall.baseline.value();
  EXPECT_NEAR(total, 100, 1e-6);
}

TEST(Counters, AreOfTheLongestLaunch) {
  const Profile profile = recorded("23", "starter");
  EXPECT_EQ(profile.kernel, "correlate");
  EXPECT_NEAR(profile.code.executed() / profile[metric::kInstructions], 1, 1e-4);
}

TEST(Counters, ThatACardLacksAreNoFinding) {
  for (const char* name : metric::kCollected) {
    Profile profile = recorded("20", "reference");
    profile.metrics.erase(name);
    for (const Finding& finding : diagnose(profile).findings)
      ADD_FAILURE() << name << ": " << finding.text;
  }
}

TEST(NcuOutput, IsGroupedByKernelAndNamesTheOthersThatMatter) {
  std::string page = R"("ID","Kernel Name","gpu__time_duration.sum")";
  int id = 0;
  for (const char* launch :
       {R"("tiny","5")", R"("often","20")", R"("once","40")", R"("often","35")"})
    page += "\n\"" + std::to_string(id++) + "\"," + launch;
  const RawPage raw(page);
  EXPECT_THAT(raw.kernels(), testing::ElementsAre(Field(&ProfiledKernel::launches, 2),
                                                  Field(&ProfiledKernel::longest_launch, 2),
                                                  Field(&ProfiledKernel::longest_launch, 0)));
  EXPECT_THAT(raw.other_notable_launches(), testing::ElementsAre(3));
}

TEST(NcuOutput, QuotesAndRemarksChangeNothing) {
  NcuPages pages = recorded_pages("02-coalescing", "starter");
  pages.raw = "==WARNING== something\r\n" + replace_all(pages.raw, "\n", "\r\n");
  pages.source = replace_all(pages.source, "args.gain", R"(printf("a","b"); '"')");
  EXPECT_EQ(diagnose(parse_profile(pages)).findings.at(0).text,
            diagnose(recorded("02", "starter")).findings.at(0).text);
}

TEST(NcuOutput, ThatIsDamagedGivesAProfileOrAnError) {
  const NcuPages whole = recorded_pages("05-bank-conflicts", "starter");
  std::mt19937 random(3);
  int refused = 0;
  for (int run = 0; run < 200; ++run) {
    NcuPages pages = whole;
    std::string& page = run % 2 == 0 ? pages.raw : pages.source;
    page.resize((random() % page.size()) + 1);
    for (int i = 0; i < 20; ++i) page[random() % page.size()] = "\",\n@9"[random() % 5];
    try {
      const Profile profile = parse_profile(pages);
      for (const Finding& finding : explain_counters({profile}, {profile}).findings)
        EXPECT_GE(finding.line, 0);
    } catch (const std::runtime_error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

Listing listing_of(const Lesson& lesson, const std::string& text) {
  const ScratchFolder cache;
  const Toolkit toolkit = Toolkit::locate();
  return Compiler(toolkit,
                  CompilerFacts::query(
                      toolkit, Sandbox(),
                      Installation::of_this_program().prefix / "test-cache/kernel-clinic"),
                  Sandbox(), cache.path(), 75)
      .list(source_for(lesson, {text}));
}

class CompiledCode : public testing::TestWithParam<Fault> {};

TEST_P(CompiledCode, ShowsThePlantedFaultInTheStarterAndNotInTheReference) {
  const Lesson& lesson = real_course().find(GetParam().lesson);
  const Finding first =
      find_suspects(listing_of(lesson, read_file(lesson.baseline())), {}, 0).findings.at(0);
  EXPECT_EQ(first.name, lesson.bottleneck.at(0));
  EXPECT_THAT(starter_line(lesson.id, first.line), HasSubstr(GetParam().on_line));
  EXPECT_THAT(find_suspects(listing_of(lesson, read_file(lesson.reference())), {}, 0).findings,
              Not(Contains(Field(&Finding::name, first.name))));
}

INSTANTIATE_TEST_SUITE_P(NoGpu, CompiledCode,
                         testing::Values(Fault{"03", "echoes[k]"}, Fault{"07", "i + lag"},
                                         Fault{"08", "levels[c.x]"}, Fault{"09", "s[l"},
                                         Fault{"10", "malloc("}, Fault{"15", "% args.period"},
                                         Fault{"17", "0.7 *"}, Fault{"18", "sinf("},
                                         Fault{"22", "atomicCAS"}, Fault{"24", "malloc("}),
                         name_of_test);

TEST(Suspects, IncludeSpillsLaunchesAndTheLimit) {
  const Listing spilling{"k.cu", "",
                         "    0 bytes stack frame, 48 bytes spill stores, 48 bytes spill loads"};
  Timing timing;
  timing.bytes = 1e9;
  timing.copy_bytes_per_second = 1e12;
  timing.learner.seconds = 0.1;
  timing.launches = {{.kernel = "k", .grid = {1, 1, 1}, .block = {1024, 1, 1}}};
  EXPECT_THAT(find_suspects(spilling, timing, 40).findings,
              testing::ElementsAre(Field(&Finding::text, HasSubstr("1 block,")),
                                   Field(&Finding::text, HasSubstr("spills 48 bytes"))));
  timing.launches.push_back(
      {.kernel = "k", .grid = {900, 1, 1}, .block = {128, 1, 1}, .shared_bytes = 49152});
  EXPECT_THAT(find_suspects({}, timing, 40).findings,
              testing::ElementsAre(Field(&Finding::name, "low_occupancy")));
  timing.learner.seconds = 1.1e-3;
  EXPECT_THAT(find_suspects(spilling, timing, 40).limit, HasSubstr("91% of the speed of a copy"));
}

}  // namespace
}  // namespace clinic
