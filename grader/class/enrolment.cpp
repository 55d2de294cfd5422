#include "class/enrolment.h"

#include <fmt/format.h>

#include <algorithm>

#include "intake/download.h"
#include "support/error.h"
#include "support/text.h"

namespace clinic {
namespace {

/// A larger group is more likely a tutorial group, or a word for "none".
constexpr std::size_t kLargestTeam = 8;
/// In a smaller class, it is no surprise if most are absent.
constexpr std::size_t kLargeClass = 10;

using Members = std::vector<Student*>;

/// Whether an LMS could have made `made` from this person's name, as "sampleada" from "Ada Sample".
bool is_made_from(const std::string& made, std::string person) {
  std::string rest = letters_of(made);
  const bool is_ascii = std::ranges::all_of(rest, [](unsigned char byte) { return byte < 0x80; });
  std::ranges::replace(person, ',', ' ');
  std::vector<std::string> words = split(person, ' ');
  for (std::string& word : words) {
    word = letters_of(word);
    if (is_ascii) std::erase_if(word, [](unsigned char byte) { return byte >= 0x80; });
  }
  std::erase(words, "");
  std::ranges::sort(words, std::greater(), &std::string::size);
  std::size_t found = 0;
  for (const std::string& word : words) {
    const std::size_t at = rest.find(word);
    if (at == std::string::npos) continue;
    rest.erase(at, word.size());
    ++found;
  }
  return rest.empty() || (found == words.size() && found > 1);
}

/// The search for each hand-in's owners among a roster's students.
class Enrolment {
 public:
  Enrolment(Download& download, const Roster& roster)
      : download_(&download), roster_(&roster), students_(roster.students) {
    for (Student& student : students_) {
      student.is_absent = true;
      by_id_[id_key(student.id)] = &student;
      if (!student.username.empty()) by_username_[folded(student.username)] = &student;
      if (!student.email.empty()) by_email_[folded(student.email)] = &student;
      if (student.group.empty()) continue;
      Members& members = groups_[group_key(student.group)];
      members.push_back(&student);
      student.group = members.front()->group;  // One spelling for all.
      keys_by_letters_[letters_of(student.group)].insert(group_key(student.group));
    }
    if (roster.is_githubs) find_repository_prefix();
  }

  std::vector<Student> run() {
    std::vector<Student> strangers;
    for (const Handin& handin : download_->handins) {
      if (!credit(handin)) strangers.push_back({handin});
    }
    if (2 * strangers.size() > download_->handins.size()) refuse(strangers.front());
    for (const Student& stranger : strangers) {
      download_->problems.push_back(fmt::format("{} is not in {}, and is graded all the same.",
                                                label_of(stranger), roster_name()));
    }
    const std::string doubt = doubt_about_the_absent(strangers);
    for (Student& student : students_) {
      if (student.is_absent && student.absence_doubt.empty()) student.absence_doubt = doubt;
    }
    // Canvas's own account for trying a course out.
    std::erase_if(students_, [](const Student& each) {
      return each.is_absent && (each.name == "Student, Test" || each.name == "Test Student");
    });
    students_.insert(students_.end(), strangers.begin(), strangers.end());
    return std::move(students_);
  }

 private:
  [[nodiscard]] std::string roster_name() const { return roster_->file.filename(); }
  [[nodiscard]] bool is(const char* layout) const { return download_->layout == layout; }

  [[noreturn]] void refuse(const Student& stranger) const {
    throw InputError(fmt::format(
        "{} does not fit this download: no column has ids such as {}.{}", roster_->file.string(),
        label_of(stranger),
        is("moodle")
            ? " Moodle's ids are in the assignment's grading worksheet, so use that as the roster."
            : ""));
  }

  /// A repository is ASSIGNMENT-USER, and both parts may have hyphens.
  void find_repository_prefix() {
    std::map<std::string, int> matches{{"", 0}};
    for (const Handin& handin : download_->handins) {
      for (std::size_t start = 0; start < handin.id.size(); ++start) {
        const std::string rest = handin.id.substr(start);
        if ((start == 0 || handin.id[start - 1] == '-') &&
            (by_username_.contains(folded(rest)) || !group_named(rest).empty()))
          ++matches[handin.id.substr(0, start)];
      }
    }
    prefix_ =
        std::ranges::max_element(matches, {}, [](const auto& each) { return each.second; })->first;
  }

  /// An LMS drops some punctuation from a folder's name.
  [[nodiscard]] Members group_named(const std::string& name) const {
    if (const auto found = groups_.find(group_key(name)); found != groups_.end())
      return found->second;
    const auto alike = keys_by_letters_.find(letters_of(name));
    const bool is_only =
        alike != keys_by_letters_.end() && alike->second.size() == 1 && !is_digits(alike->first);
    return is_only ? groups_.at(*alike->second.begin()) : Members{};
  }

  [[nodiscard]] Student* owner_of(const Handin& handin, const std::string& id) const {
    for (const auto& [index, key] :
         {std::pair(&by_username_, folded(id)), std::pair(&by_id_, id_key(id)),
          std::pair(&by_email_, folded(handin.email))}) {
      if (index->contains(key)) return index->at(key);
    }
    return nullptr;
  }

  /// Gives it to its owners, and says whether there are any.
  bool credit(const Handin& handin) {
    const std::string id = handin.id.substr(handin.id.starts_with(prefix_) ? prefix_.size() : 0);
    Student* owner = owner_of(handin, id);
    const Members team = group_named(roster_->is_githubs ? id : handin.name);
    if (is("moodle")) {
      if (!is_digits(id)) return credit_to_the_teamless(handin, team);
      // A team's id may equal some participant's, so the name decides.
      for (Student* member : team) member->moodle_team = id;
      const bool is_anothers = owner != nullptr && !groups_.empty() && !owner->name.empty() &&
                               !is_made_from(handin.name, owner->name);
      if (!team.empty() || is_anothers) owner = nullptr;
    }
    if (owner == nullptr) return give(handin, team);
    // Two ids that differ only in case or zeros are still two people.
    if (!claimed_.insert(owner).second) return false;
    if (!roster_->is_githubs) owner->id = handin.id;
    if (is("canvas") && owner->group.empty() && !owner->name.empty() &&
        !is_made_from(handin.name, owner->name))
      canvas_group_ = handin.name;
    if (owner->name.empty()) owner->name = handin.name;
    if (!owner->group.empty()) return give(handin, team_of(*owner));
    owner->group = handin.group;
    return give(handin, {owner});
  }

  Members team_of(Student& student) {
    const Members& group = groups_.at(group_key(student.group));
    if (roster_->has_named_groups || (group.size() <= kLargestTeam && student.group != "0"))
      return group;
    for (Student* member : group) {
      member->absence_doubt = fmt::format(
          "\"{}\" in {} does not look like a team, so its members do not share their work. If it "
          "is "
          "one, name its column with --group-column; if not, say --group-column none.",
          student.group, roster_name());
    }
    return {&student};
  }

  /// Moodle gives all who are in no team one submission, and does not say who made it.
  bool credit_to_the_teamless(const Handin& handin, Members members) {
    if (members.empty()) {
      for (Student& student : students_) {
        if (student.group.empty()) members.push_back(&student);
      }
    }
    for (Student* member : members) member->moodle_team = handin.id;
    if (members.size() <= 1) return give(handin, members);
    for (Student* member : members) {
      member->group.clear();
      member->absence_doubt = fmt::format(
          "Moodle keeps one submission, \"{}\", for all who are in no team. Find out whose it is, "
          "and "
          "choose its file for them in overrides.yaml.",
          handin.name);
      for_each_file(handin, [&](const HandedFile& file) { member->choosable.push_back(file); });
    }
    return true;
  }

  static bool give(const Handin& handin, const Members& members) {
    for (Student* member : members) {
      merge_into(*member, handin);
      member->is_absent = false;
    }
    return !members.empty();
  }

  [[nodiscard]] std::string doubt_about_the_absent(const std::vector<Student>& strangers) const {
    if (!roster_->unread_group_heading.empty()) {
      return fmt::format(
          "If \"{0}\" in {1} holds teams, say --group-column \"{0}\"; if not, --group-column none.",
          roster_->unread_group_heading, roster_name());
    }
    if (!canvas_group_.empty() && !roster_->has_named_groups) {
      return fmt::format(
          "\"{}\" looks like a group's name, and Canvas gives a group's files to one member. Add a "
          "column `group` to {}, or if there are no groups, say --group-column none.",
          canvas_group_, roster_name());
    }
    // These ids are the LMS's own, so nobody can have mistyped theirs.
    const bool are_ids_sure = is("canvas") || is("blackboard") || (is("moodle") && groups_.empty());
    if (!strangers.empty() && !are_ids_sure) {
      return fmt::format(
          "{} is not in {}, and may be one of them. Correct the id in one or the other.",
          label_of(strangers.front()), roster_name());
    }
    const auto absent =
        static_cast<std::size_t>(std::ranges::count(students_, true, &Student::is_absent));
    if (students_.size() >= kLargeClass && 2 * absent > students_.size()) {
      return fmt::format(
          "So did most of {}. Is the download of the whole class? If not, grade the rest "
          "into the same folder, or shorten the roster.",
          roster_name());
    }
    return {};
  }

  Download* download_;
  const Roster* roster_;
  std::vector<Student> students_;
  std::map<std::string, Student*> by_id_;
  std::map<std::string, Student*> by_username_;
  std::map<std::string, Student*> by_email_;
  std::map<std::string, Members> groups_;
  std::map<std::string, std::set<std::string>> keys_by_letters_;
  std::set<const Student*> claimed_;
  std::string prefix_;
  std::string canvas_group_;  ///< A hand-in's name that is not its owner's.
};

}  // namespace

std::vector<Student> enrol(Download& download, const Roster& roster) {
  std::ranges::copy(roster.problems, std::back_inserter(download.problems));
  return Enrolment(download, roster).run();
}

}  // namespace clinic
