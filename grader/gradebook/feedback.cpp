#include "gradebook/feedback.h"

#include <fmt/format.h>

#include "report/verdict_text.h"
#include "support/text.h"

namespace clinic {
namespace {

std::string mark_text(const Mark& mark) {
  std::string text = mark.result ? verdict_text(*mark.result, {})
                                 : mark.lesson->id + "\n\n" + indented(mark.message, 2) + "\n";
  if (mark.file) text += fmt::format("Your file: {}\n", printable(mark.file->path));
  if (mark.late_percent > 0) {
    text +=
        fmt::format("It was late{}, which costs {:g}%.\n",
                    mark.file->time ? ", at " + mark.file->time->text() : "", mark.late_percent);
  }
  if (!mark.note.empty()) text += fmt::format("From the instructor: {}\n", printable(mark.note));
  if (mark.score) {
    text += fmt::format("It counts as {} of {}.\n", format_points(*mark.score),
                        format_points(mark.weight));
  }
  return text;
}

}  // namespace

std::string feedback_text(const Gradebook& book, const Grade& grade, const std::string& alias) {
  std::string text =
      fmt::format("{}\n{}\n\n", printable(book.title), printable(label_of(grade.student)));
  if (const auto total = grade.total()) {
    text +=
        fmt::format("Total: {} of {}\n", format_points(*total), format_points(book.most_points()));
  } else {
    text += grade.excused
                ? "You are excused.\n"
                : "There is no total yet: your instructor has something to settle first.\n";
  }
  if (!alias.empty()) text += fmt::format("On the leaderboard you are {}.\n", alias);
  for (const Mark& mark : grade.marks) text += "\n" + std::string(78, '-') + "\n" + mark_text(mark);
  return text;
}

std::string feedback_summary(const Grade& grade) {
  std::string line;
  for (const Mark& mark : grade.marks) {
    line += fmt::format("{}{}: {}{}, {} of {}", line.empty() ? "" : "; ", mark.lesson->id,
                        in_words(mark.status), mark.late_percent > 0 ? " and late" : "",
                        format_points(mark.score.value()), format_points(mark.weight));
  }
  return line;
}

Json gradescope_results(const Grade& grade) {
  Json tests = Json::array();
  for (const Mark& mark : grade.marks) {
    // Compilers' messages hold <<<, which any other format would take for markup.
    tests.push_back(
        {{"name", mark.lesson->id},
         {"score", mark.score},
         {"max_score", mark.weight},
         {"status", mark.status == "passed" || mark.score == mark.weight ? "passed" : "failed"},
         {"output", mark_text(mark)},
         {"output_format", "text"},
         {"visibility", "visible"}});
  }
  return {{"score", grade.total()},
          {"output_format", "text"},
          {"test_output_format", "text"},
          {"tests", tests}};
}

std::string in_words(const std::string& status) { return replace_all(status, "_", " "); }

}  // namespace clinic
