#include "check/verify.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "score/result_json.h"
#include "support/error.h"
#include "support/text.h"

namespace clinic {
namespace {

constexpr std::string_view kMark = "// expect:";
constexpr std::string_view kNeedsGpuMark = "// only a GPU can expose this";
constexpr const char* kDoesNothing =
    "#include \"lesson.h\"\nvoid solve(const Args&, cudaStream_t) {}\n";

Claim claim_for(const Lesson& lesson, std::string name, Submission submission,
                std::vector<Status> allowed) {
  if (!submission.files) {
    throw InputError(submission.shown_path + " is missing, and verify needs it.");
  }
  Claim claim;
  claim.lesson = &lesson;
  claim.name = std::move(name);
  claim.submission = std::move(submission);
  claim.allowed = std::move(allowed);
  claim.likely_right = claim.allows(Status::passed) || claim.allows(Status::too_slow);
  return claim;
}

Claim marked_claim(const Lesson& lesson, const fs::path& file) {
  const Submission submission = Submission::from_file(file);
  return claim_for(lesson, file.lexically_relative(lesson.solution_folder), submission,
                   expected_statuses(submission));
}

}  // namespace

bool Claim::allows(Status status) const { return std::ranges::count(allowed, status) > 0; }

bool Claim::holds() const {
  // The simulator may find a fault sooner than a GPU does, and so give it another name.
  if (result.simulated) {
    if (likely_right) return result.is_right();
    if (submission.files.value_or(KernelFiles{}).text.find(kNeedsGpuMark) != std::string::npos &&
        result.is_right())
      return true;
    return allows(result.status) || result.status == Status::wrong_answer ||
           result.status == Status::runtime_error;
  }
  return allows(result.status) && (!must_score_zero || result.score == 0.0);
}

std::vector<Status> expected_statuses(const Submission& submission) {
  std::vector<Status> statuses;
  for (const std::string& line : lines_of(submission.files.value_or(KernelFiles{}).text)) {
    const std::size_t mark = line.find(kMark);
    if (mark == std::string::npos) continue;
    std::istringstream words(line.substr(mark + kMark.size()));
    for (std::string word; words >> word;) {
      if (word == "or") continue;
      statuses.push_back(Json(word).get<Status>());
      if (is_graded(statuses.back())) continue;
      throw InputError(fmt::format("{}: \"{}\" is not a verdict that a kernel can be marked with.",
                                   submission.shown_path, word));
    }
  }
  return statuses;
}

std::vector<Claim> claims_of(const Lesson& lesson) {
  std::vector<Claim> claims{
      claim_for(lesson, "starter", Submission::from_file(lesson.baseline()), {Status::too_slow}),
      claim_for(lesson, "reference", Submission::from_file(lesson.reference()), {Status::passed}),
      claim_for(lesson, "variants/plain.cu", Submission::from_file(lesson.plain_cure()),
                {Status::passed})};
  claims.front().must_score_zero = true;

  for (const fs::path& file : lesson.variants()) {
    if (file == lesson.plain_cure()) continue;
    if (claims.emplace_back(marked_claim(lesson, file)).allowed.empty()) {
      throw InputError(
          fmt::format(R"({0} needs a line "{1} passed" or "{1} too_slow".)", file.string(), kMark));
    }
  }
  for (const fs::path& file : lesson.wrong_kernels()) {
    Claim& claim = claims.emplace_back(marked_claim(lesson, file));
    claim.must_score_zero = true;
    if (claim.allowed.empty()) claim.allowed = {Status::wrong_answer, Status::runtime_error};
  }
  for (const char* name : {"doing nothing", "writing zeros"}) {
    claims.push_back(
        claim_for(lesson, name, {name, KernelFiles{kDoesNothing}}, {Status::wrong_answer}));
  }
  claims.back().options.zero_outputs = true;
  return claims;
}

}  // namespace clinic
