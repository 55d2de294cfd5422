#include "compile/compiler.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compile/diagnostics.h"
#include "testing/compiling.h"

namespace clinic {
namespace {

using testing::HasSubstr;

class Refusing : public Compiling {
 protected:
  [[nodiscard]] std::string refusal_of(const std::string& text) const {
    const Compiled compiled = compiler().compile(source(text));
    EXPECT_FALSE(compiled.module);
    EXPECT_EQ(compiled.refusal, Refusal::source);
    return retell_diagnostics(compiled.diagnostics, source(text), "my work/mine.cu");
  }
};

TEST_F(Compiling, CachesByEverythingThatMakesTheModule) {
  const fs::path module = compiler().compile(source(valid)).module.value();
  Source other_header = source(valid);
  other_header.lesson_header += "\n";
  EXPECT_NE(compiler().compile(other_header).module.value(), module);
  EXPECT_NE(compiler(80).compile(source(valid)).module.value(), module);

  toolkit.nvcc = "/bin/false";
  EXPECT_EQ(compiler().compile(source(valid)).module, module);
  fs::resize_file(module, 100);
  EXPECT_EQ(compiler().compile(source(valid)).refusal, Refusal::machine);
}

TEST_F(Compiling, TakesAByteOrderMarkAndCrlf) {
  EXPECT_TRUE(compiler()
                  .compile(source("\xef\xbb\xbf#include \"lesson.h\"\r\n#define BODY \\\r\n{}\r\n"
                                  "void solve(const Args&, cudaStream_t) BODY\r\n"))
                  .module);
}

TEST_F(Compiling, TakesADeviceLambdaEvenBehindAMacro) {
  const Compiled compiled = compiler().compile(source(R"(#include "lesson.h"
#define ON_GPU __device__
template <class F> __global__ void call(F f) { f(); }
void solve(const Args&, cudaStream_t) { call<<<1, 1>>>([] ON_GPU() {}); })"));
  EXPECT_TRUE(compiled.module) << compiled.diagnostics;
}

TEST_F(Compiling, CallsOfNvccThatRunTogetherShareNoFolder) {
  toolkit.nvcc = script(
      "nvcc", "#!/bin/sh\nmkdir \"$TMPDIR/mine\" && exec '" + toolkit.nvcc.string() + "' \"$@\"\n");
  EXPECT_EQ(CompilerFacts::query(toolkit, Sandbox(), scratch.path() / "facts").version,
            facts.version);
}

TEST_F(Refusing, PointsAtTheLearnersOwnFileAndLine) {
  const std::string told = refusal_of(valid + "__global__ void k(int* p) { *p = 1； }\n");
  EXPECT_THAT(told, HasSubstr("my work/mine.cu:3: error"));
  EXPECT_THAT(told, HasSubstr("__global__ void k(int* p) { *p = 1； }"));
  EXPECT_THAT(told, HasSubstr("Line 3 holds a character that is not ASCII"));
  EXPECT_THAT(refusal_of("\n#include \"helper.h\"\n"), HasSubstr("my work/mine.cu:2:"));
}

TEST_F(Refusing, NamesWhatIsWrongWithAFileThatNvccCannotExplain) {
  EXPECT_THAT(refusal_of(std::string("\xff\xfe#\0i\0", 6)), HasSubstr("NUL bytes"));
  EXPECT_THAT(refusal_of(std::string(KernelFiles::kLongestBytes + 1, ' ')), HasSubstr("1 MiB"));
  EXPECT_THAT(refusal_of("#include \"lesson.h\"\nvoid solve(Args, cudaStream_t) {}\n"),
              HasSubstr("does not define void solve(const Args& args"));
  EXPECT_THAT(refusal_of("void solve(const Args&, cudaStream_t) {}\n"),
              testing::EndsWith("Put #include \"lesson.h\" at the top."));
  EXPECT_THAT(refusal_of("%%writefile k.cu\n#include \"lesson.h\"\n"),
              testing::EndsWith("and not C++. Delete it."));
}

TEST_F(Refusing, RefusesOtherFilesEvenWithNoSandbox) {
  const fs::path solution = scratch.path() / "the solution.cu";
  write_file(solution, "void solve(const Args&, cudaStream_t) {}\n");
  for (const std::string& name :
       {'"' + solution.string() + '"', "<../../../../../../../../.." + solution.string() + ">"}) {
    EXPECT_THAT(refusal_of("#include \"lesson.h\"\n#include " + name + "\n"),
                HasSubstr("it includes " + solution.string()));
  }
}

}  // namespace
}  // namespace clinic
