#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>

#include "cli/commands.h"
#include "support/error.h"
#include "support/json.h"
#include "support/text.h"

namespace clinic {

namespace {

constexpr const char* kLessonHelp = "2, 02, coalescing, 02-coalescing or the lesson's path";

/// Decimal only: CLI11 would read 010 as eight, and wrap -1 round.
std::uint64_t parse_seed(const std::string& text) {
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error == std::errc() && end == text.data() + text.size()) return seed;
  throw InputError(fmt::format("--seed takes a whole number from 0 up, not \"{}\".", text));
}

Exit dispatch(int argc, char** argv) {
  const Style style = Style::for_standard_output();
  CLI::App app(
      "Kernel Clinic: cure slow CUDA kernels. With no command, it checks your current "
      "lesson and says what to do next.",
      style.command);
  app.require_subcommand(0, 1);
  app.fallthrough();
  app.set_version_flag("--version", grader_version());
  app.footer(
      "Exit status: 0 passed or done, 1 not passed, 2 bad usage, 3 could not be graded here.");

  bool json = false;
  std::string course_folder;
  app.add_option("--course", course_folder, "The folder that holds lessons/")
      ->envname("KERNEL_CLINIC_COURSE");
  const auto add_command = [&](const char* name, const char* purpose, const char* example) {
    CLI::App* command = app.add_subcommand(name, purpose);
    command->add_flag("--json", json, "Print JSON and nothing else");
    command->footer(fmt::format("Example: {} {}", style.command, example));
    return command;
  };

  const CLI::App* list = add_command("list", "Show the lessons and your progress", "list");

  CheckRequest request;
  CLI::App* check = add_command("check", "Grade a kernel", "check 2 --file attempt.cu");
  CLI::Option* named = check->add_option("LESSON", request.lessons, kLessonHelp);
  CLI::Option* all = check->add_flag("--all", request.all, "Every lesson")->excludes(named);
  CLI::Option* file =
      check->add_option("--file", request.file, "Grade this file instead of yours")->excludes(all);
  check->add_flag("--solution", request.solution, "Grade the reference instead")->excludes(file);
  check->add_option_function<std::string>(
      "--seed", [&](const std::string& text) { request.seed = parse_seed(text); },
      "Repeat the data of an earlier run");

  std::string to_compare;
  std::vector<std::string> files;
  CLI::App* compare =
      add_command("compare", "Time several kernels side by side", "compare 2 first.cu second.cu");
  compare->add_option("LESSON", to_compare, kLessonHelp)->required();
  compare->add_option("FILE", files, "By default, yours and the lesson's variants");

  std::vector<std::string> to_verify;
  CLI::App* verify = add_command("verify", "Test the course itself on this GPU", "verify 1 2");
  verify->add_option("LESSON", to_verify, kLessonHelp);

  std::string new_name;
  CLI::App* new_lesson =
      add_command("new-lesson", "Start a lesson of your own", "new-lesson prefix-sum");
  new_lesson->add_option("NAME", new_name, "prefix-sum for the next number, or 30-prefix-sum")
      ->required();

  const CLI::App* doctor = add_command("doctor", "Check this machine's set-up", "doctor");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return Exit::done;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}\nSee {} --help.", error.what(), style.command));
  }

  const Installation installation = Installation::of_this_program();
  const Context context{
      installation, course_folder.empty() ? installation.default_course() : Course(course_folder),
      style, json};
  if (*list) return list_command(context);
  if (*check) return check_command(context, request);
  if (*compare) return compare_command(context, to_compare, files);
  if (*verify) return verify_command(context, to_verify);
  if (*new_lesson) return new_lesson_command(context, new_name);
  if (*doctor) return doctor_command(context);
  return resume_command(context);
}

Exit complain(const std::exception& error, bool json, Exit exit) {
  fmt::print(stderr, "{}\n", printable(error.what()));
  if (json) fmt::print("{}\n", dump({{"schema", 1}, {"error", error.what()}}));
  return exit;
}

Exit run_grader(int argc, char** argv) {
  const bool json = std::count(argv, argv + argc, std::string_view("--json")) > 0;
  try {
    return dispatch(argc, argv);
  } catch (const InputError& error) {
    return complain(error, json, Exit::bad_usage);
  } catch (const std::exception& error) {
    return complain(error, json, Exit::ungraded);
  }
}

}  // namespace
}  // namespace clinic

int main(int argc, char** argv) { return static_cast<int>(clinic::run_grader(argc, argv)); }
