#include <fmt/format.h>

#include "check/check.h"
#include "check/judge_process.h"
#include "cli/commands.h"
#include "compile/diagnostics.h"
#include "host/gpu_lock.h"
#include "support/error.h"

namespace clinic {
namespace {

Command attached_worker(const GradingHost& host, const Lesson& lesson,
                        std::vector<std::string> tool) {
  std::vector<fs::path> folders = folders_in("PATH");
  folders.push_back(host.toolkit.root / "bin");
  const bool is_path = tool.front().find('/') != std::string::npos;
  const auto program =
      find_program(tool.front(), is_path ? std::vector{fs::current_path()} : folders);
  if (!program) throw InputError(fmt::format("{} was not found.", tool.front()));
  tool.front() = *program;

  Command worker = host.unconfined().worker_command(lesson.end_to_end, std::move(tool));
  Command attached = Command::on_terminal(worker.arguments);
  worker.environment.erase("PATH");
  for (const auto& [name, value] : worker.environment) attached.environment[name] = value;
  return attached;
}

}  // namespace

Exit run_command(const Context& context, const RunRequest& request) {
  if (request.tool.empty()) {
    throw InputError(
        fmt::format("Name a tool after two dashes, as in: {} run 2 -- ncu", context.style.command));
  }
  const Lesson& lesson = context.lesson_for(request.kernel);
  const Submission submission =
      Submission::from_file(request.kernel.file.value_or(lesson.learner_file()));
  if (!submission.files) throw InputError(submission.shown_path + " is missing.");
  const GradingHost host = GradingHost::inspect(context.installation, context.course.root());
  if (!host.card) throw std::runtime_error("The kernel cannot be run: " + host.why_no_card);
  const Command worker = attached_worker(host, lesson, request.tool);

  Source source = source_for(lesson, *submission.files);
  source.debug = request.debug;
  const Compiled compiled = host.compiler().compile(source);
  if (compiled.refusal == Refusal::machine) throw std::runtime_error(compiled.diagnostics);
  if (!compiled.module) {
    fmt::print(
        "{}", indented(retell_diagnostics(compiled.diagnostics, source, submission.shown_path), 0));
    return Exit::not_passed;
  }

  CasesJob job = job_for(host, lesson, request.cases ? CasesMode::sanitized : CasesMode::profiled,
                         request.seed.value_or(CheckOptions::fresh_seed()));
  job.worker = worker;
  const Programs programs{tests_module(host, lesson), *compiled.module};
  const FileLock gpu_lock = lock_gpu(job.card, FileLock::Mode::shared);
  const auto failure = JudgeProcess(context.installation, job).run_cases(programs).failure;
  if (!failure) return Exit::done;
  fmt::print("{}", indented(failure->message, 0));
  return exit_for(failure->status);
}

}  // namespace clinic
