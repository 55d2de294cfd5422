// The command line of the `class` verbs.

#include <CLI/CLI.hpp>

#include "cli/class_commands.h"

namespace clinic {
namespace {

void add_results_folder(CLI::App& verb, ClassRequest& request) {
  verb.add_option("DIR", request.out, "The folder that `class grade` had as --out")->required();
}

void add_student(CLI::App& verb, ClassRequest& request) {
  add_results_folder(verb, request);
  verb.add_option("STUDENT", request.student, "An id from grades.csv, or a group")->required();
}

void add_settings(CLI::App& verb, ClassRequest& request) {
  ClassOptions& options = request.options;
  verb.add_option("--lessons", options.lessons,
                  "By default, the course file's, or else those handed in")
      ->delimiter(',');
  verb.add_option("--course-file", options.course_file,
                  "Lessons, weights and late policy; by default course.yaml, if it is here");
  verb.add_option("--roster", options.roster,
                  "A CSV file of the class, which brings in non-submitters and groups");
  verb.add_option("--canvas", options.canvas, "Canvas's gradebook export, to fill in");
  verb.add_option("--moodle", options.moodle, "Moodle's grading worksheet, to fill in");
  verb.add_option("--column", options.column, "Which column of either to fill in");
  verb.add_option("--id-column", options.id_column, "The roster's column of ids");
  verb.add_option("--name-column", options.name_column, "Its column of names");
  verb.add_option("--group-column", options.group_column, "Its column of teams, none or auto");
  CLI::Option* named =
      verb.add_flag("--named", options.named, "Names on the leaderboard, and not aliases");
  verb.add_flag("--anonymous", request.anonymous, "Aliases again")->excludes(named);
}

void add_waivers(CLI::App& verb, Waivers& waivers) {
  verb.add_flag("--allow-no-sandbox", waivers.sandbox,
                "Run students' code even where no sandbox works");
  verb.add_flag("--allow-no-sanitizers", waivers.sanitizers,
                "Grade even where compute-sanitizer does not work");
}

void add_running(CLI::App& verb, ClassRequest& request) {
  add_waivers(verb, request.waivers);
  CLI::Option* slurm =
      verb.add_flag("--slurm", request.slurm, "Submit a job array and a merge step");
  verb.add_option("--shards", request.slurm_request.shards, "How many tasks the array has")
      ->check(CLI::Range(1, 1000))
      ->needs(slurm);
  verb.add_option("SBATCH_OPTION", request.slurm_request.sbatch_options,
                  "After --, options for sbatch")
      ->needs(slurm);
}

void grade_options(CLI::App& verb, ClassRequest& request) {
  verb.add_option("PATH", request.download, "The download, zipped or unpacked")->required();
  verb.add_option("--out", request.out, "The folder for the results");
  verb.add_flag("--dry-run", request.dry_run, "Only list what would be graded; needs no GPU");
  add_settings(verb, request);
  add_running(verb, request);
}

void regrade_options(CLI::App& verb, ClassRequest& request) {
  add_results_folder(verb, request);
  CLI::Option* students = verb.add_option("--student", request.students, "Ids or groups");
  CLI::Option* lessons = verb.add_option("--lesson", request.lessons, "Lessons")->delimiter(',');
  verb.add_flag("--all", request.all, "Everything")->excludes(students)->excludes(lessons);
  add_running(verb, request);
}

void export_options(CLI::App& verb, ClassRequest& request) {
  add_results_folder(verb, request);
  add_settings(verb, request);
}

void replay_options(CLI::App& verb, ClassRequest& request) {
  add_student(verb, request);
  verb.add_option("LESSON", request.lesson, "The lesson")->required();
  add_waivers(verb, request.waivers);
}

void shard_options(CLI::App& verb, ClassRequest& request) {
  add_results_folder(verb, request);
  verb.add_option("SHARD", request.shard, "From 0")->required();
  add_waivers(verb, request.waivers);
}

}  // namespace

std::vector<ClassVerb> class_verbs() {
  return {{"grade", "Grade a download, or go on with one",
           "class grade submissions.zip --out results", class_grade_command, grade_options},
          {"export", "Write the grades again, with new weights or overrides; needs no GPU",
           "class export results --canvas gradebook.csv --column 'Homework 1'",
           class_export_command, export_options},
          {"regrade", "Grade some kernels afresh, and show what changes",
           "class regrade results --student 1042", class_regrade_command, regrade_options},
          {"show", "One student's feedback, sources and earlier results", "class show results 1042",
           class_show_command, add_student},
          {"replay", "Run one kernel with its seed, and change nothing",
           "class replay results 1042 2", class_replay_command, replay_options},
          {"shard", "One task of a Slurm array", "class shard results 0", class_shard_command,
           shard_options}};
}

}  // namespace clinic
