// The `class` verbs that make grades: grade, regrade, export and shard.

#include <fmt/format.h>

#include <algorithm>

#include "class/runner.h"
#include "cli/class_commands.h"
#include "gradebook/publish.h"
#include "gradebook/summary.h"
#include "intake/download.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/text.h"

namespace clinic {
namespace {

constexpr double kSecondsBetweenLogLines = 15;

fs::path overrides_file(const Records& records) { return records.out() / "overrides.yaml"; }

/// So that two commands on one class come one after the other.
FileLock take_turn(const Records& records) {
  const StatusLine wiped_afterwards;
  StatusLine::show("waiting for another command on this class...");
  return {records.folder() / "lock", FileLock::Mode::exclusive};
}

FileLock take_class(const fs::path& out) {
  const Records records(out);
  std::ignore = records.options();  // Throws for a folder that holds no class.
  return take_turn(records);
}

/// `options`, with whatever the command line gives in their place.
ClassOptions updated(ClassOptions options, const ClassRequest& request) {
  const ClassOptions& given = request.options;
  for (const auto file : {&ClassOptions::course_file, &ClassOptions::roster, &ClassOptions::canvas,
                          &ClassOptions::moodle}) {
    if (!(given.*file).empty()) options.*file = fs::absolute(given.*file).lexically_normal();
  }
  if (!given.lessons.empty()) options.lessons = given.lessons;
  if (!given.column.empty()) options.column = given.column;
  options.anonymous = (options.anonymous || given.anonymous) && !request.named;
  return options;
}

std::vector<std::string> grade_here(const Context& context, const Records& records,
                                    const std::vector<Job>& jobs, const Waivers& waivers) {
  const StatusLine wiped_afterwards;
  Stopwatch since_logged;
  return grade_jobs(
      context.installation, context.course, records, jobs, waivers,
      [&](const std::string& progress) {
        StatusLine::show(progress + "...");
        if (StatusLine::is_shown() || since_logged.seconds() < kSecondsBetweenLogLines) return;
        fmt::print(stderr, "{}\n", progress);
        since_logged = {};
      });
}

void carry_over_results(const Gradebook& book, const Records& records) {
  for (const WeightedLesson& each : book.lessons)
    records.carry_over(each.lesson->id, each.lesson->hash());
}

Exit export_grades(const Context& context, Records& records, const ClassOptions& options,
                   const std::vector<std::string>& breakdowns) {
  Gradebook book = gradebook_of(context, records, options);
  carry_over_results(book, records);
  book.fill_in(records);
  check_sheets(book, options);
  std::ranges::copy(breakdowns, std::back_inserter(book.problems));
  if (const auto plan = SlurmPlan::of(records)) {
    std::ranges::copy(plan->missing_shards(records, book.pending),
                      std::back_inserter(book.problems));
  }
  const Json grades = publish(book, records, options);
  records.remember(options);
  if (book.pending.empty()) records.end_regrade();

  if (context.json) {
    fmt::print("{}\n", dump(grades, 2));
  } else {
    fmt::print("{}The grades are in {}; begin with report.html.\n",
               summary_text(book, grades["changes"], context.style),
               printable(shown_path(records.out())));
  }
  return std::ranges::any_of(book.grades, &Grade::is_unresolved) ? Exit::ungraded : Exit::done;
}

void tell_of(const Context& context, const Records& records, const SlurmPlan& plan) {
  if (context.json) {
    return fmt::print("{}\n",
                      dump({{"schema", 1},
                            {"array_job", plan.array_job},
                            {"shards", plan.shards.size()},
                            {"merge_job", plan.merge_job.empty() ? Json() : Json(plan.merge_job)}},
                           2));
  }
  fmt::print("Slurm job {} grades the class in {}. The logs go to {}.\n", plan.array_job,
             counted(plan.shards.size(), "shard"), printable(shown_path(slurm_folder(records))));
  if (!plan.merge_job.empty())
    return fmt::print("Job {} then writes the grades.\n", plan.merge_job);
  fmt::print("For the merge step, {}\nWhen the shards are done, run: {} class export {}\n",
             printable(plan.merge_refusal), context.style.command,
             printable(shell_word(shown_path(records.out()))));
}

/// Grades what is not settled, here or on Slurm.
Exit finish(const Context& context, Records& records, const Gradebook& book,
            const ClassRequest& request) {
  carry_over_results(book, records);
  std::vector<Job> jobs = book.jobs();
  if (request.slurm) {
    std::map<std::string, std::string> hashes;
    for (const WeightedLesson& each : book.lessons) hashes[each.lesson->id] = each.lesson->hash();
    std::erase_if(
        jobs, [&](const Job& job) { return records.state(job, hashes[job.lesson]).is_settled(); });
  }
  if (!request.slurm || jobs.empty()) {
    return export_grades(context, records, records.options(),
                         grade_here(context, records, jobs, request.waivers));
  }
  tell_of(context, records,
          SlurmPlan::submit(context.installation, context.course, records, jobs, request.waivers,
                            request.slurm_request));
  return Exit::done;
}

std::vector<Job> jobs_to_regrade(const Context& context, const Gradebook& book,
                                 const ClassRequest& request) {
  if (request.students.empty() && request.lessons.empty() && !request.all) {
    throw InputError("Say what to regrade: --student ID, --lesson LESSON, both, or --all.");
  }
  std::vector<const Grade*> grades;
  for (const std::string& name : request.students)
    std::ranges::copy(grades_called(book, name), std::back_inserter(grades));
  if (request.students.empty()) {
    for (const Grade& grade : book.grades) grades.push_back(&grade);
  }
  const std::vector<const Lesson*> lessons = context.select(request.lessons);
  std::vector<Job> jobs;
  for (const Grade* grade : grades) {
    for (const Mark& mark : grade->marks) {
      if (mark.job() && std::ranges::count(lessons, mark.lesson) > 0) jobs.push_back(*mark.job());
    }
  }
  if (jobs.empty())
    throw InputError("There is nothing to regrade: no such file is being graded in this class.");
  return jobs;
}

}  // namespace

Gradebook gradebook_of(const Context& context, const Records& records,
                       const ClassOptions& options) {
  return Gradebook::draw_up(context.course, combined(records.downloads()), options,
                            overrides_file(records));
}

std::vector<const Grade*> grades_called(const Gradebook& book, const std::string& name) {
  std::vector<Handin> students(book.grades.size());
  std::ranges::transform(book.grades, students.begin(), &Grade::student);
  std::vector<const Grade*> grades;
  for (const Handin* student : students_called(name, students))
    grades.push_back(&*(book.grades.begin() + (student - students.data())));
  if (grades.empty())
    throw InputError(fmt::format(
        "There is no student or group {} in this class. Use an id from grades.csv.", name));
  return grades;
}

Exit class_grade_command(const Context& context, const ClassRequest& request) {
  if (request.out.empty() && !request.dry_run)
    throw InputError("Name a folder for the results, as in: --out results");
  const ScratchFolder scratch;
  const fs::path out = request.out.empty() ? scratch.path() / "out" : fs::path(request.out);
  const Records earlier(out);
  if (is_inside(earlier.out(), request.download) && is_inside(request.download, earlier.out())) {
    throw InputError("--out names the download itself. Give the results a folder of their own.");
  }
  ClassOptions options;
  if (fs::exists("course.yaml")) options.course_file = fs::absolute("course.yaml");
  options = updated(options, request);
  std::vector<fs::path> ours = options.files();
  ours.emplace_back(request.download);
  require_own_folder(earlier, ours);
  ours.back() = earlier.out();

  SourceStore kernels(scratch.path() / "kernels");
  const Download download = read_download(request.download, context.course, kernels, ours);
  std::vector<Download> downloads = earlier.downloads();
  downloads.push_back(download);
  Gradebook book = Gradebook::draw_up(context.course, combined(std::move(downloads)), options,
                                      overrides_file(earlier));
  check_sheets(book, options);
  if (request.dry_run) {
    fmt::print("{}", context.json ? dump(dry_run_json(book), 2) + "\n"
                                  : dry_run_text(book, context.style));
    return Exit::done;
  }
  if (book.lessons.empty())
    throw InputError(
        "No file in the download is named after a lesson; --dry-run lists what is there. Say which "
        "were set with --lessons.");

  fs::create_directories(earlier.folder());
  const FileLock turn = take_turn(earlier);
  Records records(out);
  records.remember(options);
  records.add(download, kernels);
  if (!fs::exists(overrides_file(records)))
    write_file(overrides_file(records), overrides_template());
  return finish(context, records, book, request);
}

Exit class_regrade_command(const Context& context, const ClassRequest& request) {
  const FileLock turn = take_class(request.out);
  Records records(request.out);
  Gradebook book = gradebook_of(context, records, records.options());
  check_sheets(book, records.options());
  const std::vector<Job> jobs = jobs_to_regrade(context, book, request);
  // Grades that stand are not set aside on a machine that cannot replace them.
  if (!request.slurm) {
    preflight(station_for_class(context.installation, context.course, records, request.waivers),
              lessons_of(context.course, jobs), records, request.waivers);
  }
  records.begin_regrade(jobs);
  return finish(context, records, book, request);
}

Exit class_export_command(const Context& context, const ClassRequest& request) {
  const FileLock turn = take_class(request.out);
  Records records(request.out);
  const ClassOptions options = updated(records.options(), request);
  require_own_folder(records, options.files());
  return export_grades(context, records, options, {});
}

Exit class_shard_command(const Context& context, const ClassRequest& request) {
  const Records records(request.out);
  const auto plan = SlurmPlan::of(records);
  if (!plan || request.shard >= plan->shards.size()) {
    throw InputError(fmt::format("{} has no shard {}. `class grade --slurm` makes them.",
                                 request.out, request.shard));
  }
  const std::vector<std::string> breakdowns =
      grade_here(context, records, plan->shards[request.shard], request.waivers);
  for (const std::string& breakdown : breakdowns) fmt::print("{}\n", printable(breakdown));
  return breakdowns.empty() ? Exit::done : Exit::ungraded;
}

}  // namespace clinic
