#include "benchmark/mutation.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "benchmark/mutant_choice.h"

namespace clinic {
namespace {

std::vector<std::string> mutated(const std::string& source, Mutator mutator) {
  std::vector<std::string> texts;
  for (const Mutation& mutation : mutations_of(source)) {
    if (mutation.mutator == mutator) texts.push_back(mutation.text);
  }
  return texts;
}

TEST(Mutation, DropsEachBarrierAndFence) {
  const std::string source = "a();\n__syncthreads();\nb();\n__syncwarp(mask);\n__threadfence();";
  EXPECT_THAT(mutated(source, Mutator::drop_barrier),
              testing::ElementsAre("a();\n;\nb();\n__syncwarp(mask);\n__threadfence();",
                                   "a();\n__syncthreads();\nb();\n;\n__threadfence();"));
  EXPECT_THAT(mutated(source, Mutator::drop_fence),
              testing::ElementsAre("a();\n__syncthreads();\nb();\n__syncwarp(mask);\n;"));
}

TEST(Mutation, DropsBoundsChecks) {
  const auto dropped = [](const char* source) {
    return mutated(source, Mutator::drop_bounds_check);
  };
  EXPECT_THAT(dropped("if (i >= f(n, 2)) return;"), testing::ElementsAre("if (false) return;"));
  EXPECT_THAT(dropped("v = x < w && (y + 1) <= h ? a[x] : 0;"),
              testing::ElementsAre("v = true && (y + 1) <= h ? a[x] : 0;",
                                   "v = x < w && true ? a[x] : 0;"));
  EXPECT_THAT(dropped("v = a[min(i + 1, n - 1)];"), testing::ElementsAre("v = a[(i + 1)];"));
  EXPECT_THAT(dropped("if (args.n == 0) return;"), testing::ElementsAre("if (false) return;"));
}

TEST(Mutation, MakesAtomicsPlain) {
  EXPECT_THAT(mutated("{ atomicAdd(&a[f(i, j)], v); atomicMin(p, v); }", Mutator::plain_atomic),
              testing::ElementsAre("{ *(&a[f(i, j)]) += v; atomicMin(p, v); }",
                                   "{ atomicAdd(&a[f(i, j)], v); *(p) = min(*(p), v); }"));
}

TEST(Mutation, ShrinksDeclarationsAndNotSubscripts) {
  EXPECT_THAT(mutated("__shared__ float t[kA][kB]; return t[1][2];", Mutator::shrink_array),
              testing::ElementsAre("__shared__ float t[kA - 1][kB]; return t[1][2];",
                                   "__shared__ float t[kA][kB - 1]; return t[1][2];"));
  EXPECT_THAT(mutated("k<<<g(1, 2), 64, bytes, s>>>(); k<<<1, 1, 0, s>>>(); k<<<1, 1>>>();",
                      Mutator::shrink_array),
              testing::ElementsAre(testing::StartsWith("k<<<g(1, 2), 64, bytes - 4, s>>>")));
}

TEST(Mutation, IsOffByOne) {
  EXPECT_THAT(mutated("for (int i = 0; i < n; ++i) f();", Mutator::off_by_one),
              testing::ElementsAre("for (int i = 1; i < n; ++i) f();",
                                   "for (int i = 0; i <= n; ++i) f();"));
  EXPECT_THAT(
      mutated("if (i >= n) b = (n + k - 1) / k;", Mutator::off_by_one),
      testing::ElementsAre("if (i > n) b = (n + k - 1) / k;", "if (i >= n) b = (n + k - 2) / k;"));
}

TEST(Mutation, NarrowsIndices) {
  EXPECT_THAT(mutated("const std::size_t i = f(); const int lane = 3;", Mutator::narrow_index),
              testing::ElementsAre("const unsigned short i = f(); const int lane = 3;"));
}

TEST(Mutation, LeavesAloneWhatCouldMakeALoopEndless) {
  for (const char* source :
       {"for (int half = 16; half > 0; half /= 2) f();",
        "const std::size_t step = g(); for (i = first(); i != n; i += step) f();",
        "while (atomicCAS(&lock, 0, 1) != 0) { __threadfence(); } atomicExch(&lock, 0);",
        "for (;;) { if (i >= n) break; __syncthreads(); }",
        "do { atomicAdd(&count, 1); } while (count < n);"})
    EXPECT_EQ(mutations_of(source).size(), 0U) << source;
}

TEST(Mutation, LeavesAloneCommentsTemplatesAndComparisonsOfData) {
  for (const char* source :
       {"// if (i < n) __syncthreads();", "/* __syncthreads();\n */", "puts(\"i < n\");",
        "#if A < B\n#endif", "x = static_cast<int>(y) << 2;", "if (error < 1e-7) f();",
        "if (a[i] < lowest) f();", "return a.misfit < b.misfit;",
        "double gap = f(); if (gap > 1) g();"})
    EXPECT_EQ(mutations_of(source).size(), 0U) << source;
}

TEST(Mutation, KeepsItsKeyWhenOtherLinesChange) {
  const std::string kernel = "  load();  // Why.\n\n  __syncthreads();\n";
  const Mutation before = mutations_of(kernel).at(0);
  const Mutation after = mutations_of("f();\n__syncthreads();\n" + kernel).at(1);
  EXPECT_EQ(before.change, (LineChange{"load();", "__syncthreads();", ";"}));
  EXPECT_EQ(after.change, before.change);
  EXPECT_EQ(after.line_number, 5);
}

TEST(Mutation, KnowsWhatIsInSolve) {
  const auto found = mutations_of("void f() { g(i < n); }\nvoid solve(A a) { g(j < n); }");
  EXPECT_FALSE(found.front().is_in_solve);
  EXPECT_TRUE(found.back().is_in_solve);
}

TEST(Mutation, ComparesPtxWithoutPositions) {
  EXPECT_EQ(without_line_information("\t.loc 1 5 3\n\tret;\n.file 1 \"a.cu\"\n"),
            without_line_information("// Built.\n\t.loc 1 5 9\n\tret;\n"));
  EXPECT_NE(without_line_information(".local .b8 d[8];"),
            without_line_information(".local .b8 d[4];"));
}

TEST(MutantChooser, TakesAllBarriersAndSpreadsTheRestWhateverTheirOrder) {
  std::vector<Mutant> candidates;
  for (const char* name : {"a", "b", "c", "d"}) {
    const std::string source = std::string("g(") + name + " < n);\n__syncthreads();";
    for (const Mutation& mutation : mutations_of(source)) candidates.push_back({mutation, name});
  }
  const auto choose = [&] {
    MutantChooser chooser(candidates, 4);
    std::vector<Mutant> proposed = chooser.propose();
    proposed.pop_back();  // As if it did not compile.
    for (; !proposed.empty(); proposed = chooser.propose()) {
      for (const Mutant& mutant : proposed) chooser.keep(mutant);
    }
    return chooser.kept();
  };
  const std::vector<Mutant> kept = choose();
  EXPECT_EQ(std::ranges::count(kept, Mutator::drop_barrier, &Mutant::mutator), 4);
  EXPECT_EQ(std::ranges::count(kept, Mutator::drop_bounds_check, &Mutant::mutator), 2);
  EXPECT_EQ(std::ranges::count(kept, Mutator::off_by_one, &Mutant::mutator), 2);
  std::ranges::reverse(candidates);
  EXPECT_TRUE(std::ranges::equal(kept, choose(), {}, &Mutant::key, &Mutant::key));
}

}  // namespace
}  // namespace clinic
