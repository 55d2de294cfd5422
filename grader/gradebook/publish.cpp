#include "gradebook/publish.h"

#include <fmt/format.h>

#include <array>

#include "gradebook/class_report.h"
#include "gradebook/feedback.h"
#include "gradebook/sheets.h"
#include "intake/archive.h"
#include "score/result_json.h"
#include "support/stored.h"
#include "support/text.h"

namespace clinic {
namespace {

/// All that publish() may write, and so may remove.
constexpr std::array kOutputs{
    "grades.csv",       "canvas.csv", "moodle.csv", "moodle-feedback.zip", "report.html",
    "leaderboard.html", "feedback",   "gradescope", "similarity"};
constexpr const char* kGradesFile = "grades.json";

using Files = std::map<std::string, std::string>;

Json mark_json(const Mark& mark) {
  const Result blank;
  const Result& result = mark.result ? *mark.result : blank;
  return {{"status", mark.status},
          {"score", mark.score},
          {"late_percent", mark.late_percent},
          {"speedup", result.speedup},
          {"target", result.target},
          {"message", mark.result ? result.message : mark.message},
          {"note", mark.note},
          {"file", mark.file ? Json(mark.file->path) : Json()},
          {"source_hash", mark.file ? Json(mark.file->hash) : Json()},
          {"flags", mark.flags},
          {"same_as", mark.same_as}};
}

Json grades_json(const Gradebook& book) {
  Json lessons = Json::array();
  for (const auto& [lesson, weight] : book.lessons)
    lessons.push_back({{"id", lesson->id}, {"weight", weight}});
  Json students = Json::array();
  for (const Grade& grade : book.grades) {
    Json marks = Json::object();
    for (const Mark& mark : grade.marks) marks[mark.lesson->id] = mark_json(mark);
    students.push_back({{"id", grade.student.id},
                        {"name", grade.student.name},
                        {"group", grade.student.group},
                        {"late", grade.is_late()},
                        {"excused", grade.excused},
                        {"total", grade.total()},
                        {"lessons", marks}});
  }
  return {{"schema", 1},        {"title", book.title},  {"gpu", book.gpu},
          {"lessons", lessons}, {"students", students}, {"problems", book.problems}};
}

/// Each status and score, by student and lesson.
std::map<std::pair<std::string, std::string>, Json> standings_in(const Json& grades) {
  std::map<std::pair<std::string, std::string>, Json> standings;
  for (const Json& student : grades.at("students")) {
    for (const auto& [lesson, mark] : student.at("lessons").items()) {
      standings[{student.at("id"), lesson}] = {{"status", mark.at("status")},
                                               {"score", mark.at("score")},
                                               {"speedup", mark.at("speedup")}};
    }
  }
  return standings;
}

Json changes_since(const fs::path& earlier_file, const Json& grades) {
  Json changes = Json::array();
  if (!fs::exists(earlier_file)) return changes;
  auto earlier = standings_in(read_stored<Json>(earlier_file));
  for (const auto& [key, after] : standings_in(grades)) {
    if (earlier[key] == after) continue;
    changes.push_back(
        {{"id", key.first}, {"lesson", key.second}, {"before", earlier[key]}, {"after", after}});
  }
  return changes;
}

/// A folder for each student or group, and the starter, as Dolos and JPlag want them.
void add_similarity_folders(const Gradebook& book, const SourceStore& sources, Files& files) {
  for (const Grade& grade : book.grades) {
    const Handin& student = grade.student;
    const std::string owner =
        safe_file_name(student.group.empty() ? student.id : "group-" + student.group);
    for (const Mark& mark : grade.marks) {
      const std::string folder = "similarity/" + mark.lesson->id;
      const std::string starter = folder + "/starter/" + mark.lesson->file_name();
      if (!files.contains(starter)) files[starter] = printable(read_file(mark.lesson->baseline()));
      if (!mark.file) continue;
      files[fmt::format("{}/submissions/{}/{}", folder, owner, mark.lesson->file_name())] =
          replace_all(printable(sources.get(mark.file->hash)), "\ufeff", "");
    }
  }
}

Files outputs_of(const Gradebook& book, const Records& records, const ClassOptions& options) {
  const std::string salt = records.salt();
  const Naming naming = [&](const Handin& student) {
    if (options.anonymous) return "Patient " + sha256_of_parts({salt, student.id}).substr(0, 6);
    return student.name.empty() ? student.id : student.name;
  };
  Files files{{"grades.csv", plain_sheet(book)},
              {"canvas.csv", canvas_sheet(book, options).csv},
              {"report.html", class_report(book, naming)},
              {"leaderboard.html", leaderboard_page(book, naming)}};
  if (!options.moodle.empty()) files["moodle.csv"] = moodle_sheet(book, options).csv;

  Files for_moodle;
  for (const Grade& grade : book.grades) {
    const Handin& student = grade.student;
    const std::string name = safe_file_name(student.id);
    const std::string feedback =
        feedback_text(book, grade, options.anonymous ? naming(student) : "");
    files["feedback/" + name + ".txt"] = feedback;
    if (!grade.total()) continue;
    files["gradescope/" + name + "/results.json"] = dump(gradescope_results(grade), 1) + "\n";
    // Moodle goes by the id, and splits the folder's name at each `_`.
    const std::string person =
        replace_all(safe_file_name(replace_all(student.name, " ", "-")), "_", "-");
    for_moodle[fmt::format("{}_{}_assignsubmission_file/feedback.txt", person, name)] = feedback;
  }
  if (book.layout == "moodle") files["moodle-feedback.zip"] = zip_of(for_moodle);
  add_similarity_folders(book, records.sources(), files);
  return files;
}

}  // namespace

void require_own_folder(const Records& records, const std::vector<fs::path>& inputs) {
  for (const char* name : kOutputs) {
    for (const fs::path& input : inputs) {
      if (!is_inside(input, records.out() / name)) continue;
      throw InputError(
          fmt::format("{} lies where the results go, and would be replaced. Move or rename it.",
                      input.string()));
    }
  }
  if (fs::exists(records.folder() / "options.json")) return;
  if (fs::exists(records.out()) && !fs::is_directory(records.out())) {
    throw InputError(
        fmt::format("--out {}: that is a file. Name a folder.", records.out().string()));
  }
  std::vector<const char*> names(kOutputs.begin(), kOutputs.end());
  names.push_back(kGradesFile);
  for (const char* name : names) {
    if (!fs::exists(records.out() / name)) continue;
    throw InputError(fmt::format("--out {}: its {} would be replaced. Name a new folder.",
                                 records.out().string(), name));
  }
}

void check_sheets(Gradebook& book, const ClassOptions& options) {
  std::ranges::copy(canvas_sheet(book, options).problems, std::back_inserter(book.problems));
  if (options.moodle.empty()) return;
  std::ranges::copy(moodle_sheet(book, options).problems, std::back_inserter(book.problems));
}

Json publish(const Gradebook& book, const Records& records, const ClassOptions& options) {
  const Files files = outputs_of(book, records, options);
  Json grades = grades_json(book);
  const Json changes = changes_since(records.out() / kGradesFile, grades);

  // What is left of an earlier export could be uploaded by mistake.
  for (const char* name : kOutputs) {
    if (!files.contains(name)) fs::remove_all(records.out() / name);
  }
  for (const auto& [path, text] : files) write_file(records.out() / path, text);
  // Last, so that after a kill the changes are still there to be shown.
  write_stored(records.out() / kGradesFile, grades);
  grades["changes"] = changes;
  return grades;
}

}  // namespace clinic
