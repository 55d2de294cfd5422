#include "class/roster.h"

#include <fmt/format.h>

#include <algorithm>

#include "intake/download.h"
#include "support/error.h"
#include "support/text.h"

namespace clinic {
namespace {

using Headings = std::vector<std::string>;

Headings id_headings() {
  return {"id",    "identifier", "student id",     "sid",   "user id",      "username", "login",
          "netid", "id number",  "student number", "email", "email address"};
}

Headings name_headings() { return {"name", "full name", "student", "student name"}; }

Headings group_headings() {
  return {"group", "group name", "team", "gruppe", "groupe", "grupo", "gruppo"};
}

bool is_participant(const std::string& cell) { return without_participant(cell) != cell; }

/// The row with the most known headings. A Moodle worksheet in another language has none, and
/// there it is the row above the participants.
std::optional<std::size_t> roster_header(const std::vector<Row>& rows) {
  std::set<std::string> known{"firstname", "lastname"};
  for (const Headings& headings : {id_headings(), name_headings()}) {
    for (const std::string& heading : headings) known.insert(letters_of(heading));
  }
  const auto known_in = [&](const Row& row) {
    return std::ranges::count_if(
        row, [&](const std::string& cell) { return known.contains(letters_of(cell)); });
  };
  const auto best = std::ranges::max_element(rows, {}, known_in);
  if (best != rows.end() && known_in(*best) > 0) return best - rows.begin();

  const auto first = std::ranges::find_if(
      rows, [](const Row& row) { return row.size() > 3 && is_participant(row.front()); });
  if (first == rows.begin() || first == rows.end()) return std::nullopt;
  return first - rows.begin() - 1;
}

/// A roster's students, and the search for each hand-in's owners among them.
class Enrolment {
 public:
  Enrolment(Download& download, const Table& roster) : download_(&download), roster_(&roster) {
    std::set<std::string> keys;
    for (const Handin& handin : download.handins) keys.insert(id_key(handin.id));
    const std::size_t ids = id_column(roster, keys);
    for (const Row& row : roster.rows) list(without_participant(row[ids]), row);
  }

  std::vector<Handin> students(bool with_absent) {
    std::vector<Handin> strangers;
    for (const Handin& handin : download_->handins) {
      if (!credit(handin)) strangers.push_back(handin);
    }
    if (2 * strangers.size() > download_->handins.size()) {
      throw InputError(fmt::format(
          "{} does not fit this download: no column has ids such as {} ({}).{}",
          roster_->file.string(), strangers.front().id, strangers.front().name,
          download_->layout == "moodle" ? " Moodle's ids are in the assignment's grading "
                                          "worksheet, so use that as the roster."
                                        : ""));
    }
    for (const Handin& stranger : strangers) {
      download_->problems.push_back(fmt::format("{} ({}) is not in {}, and is graded all the same.",
                                                stranger.id, stranger.name,
                                                roster_->file.filename().string()));
    }
    std::vector<Handin> everyone = std::move(strangers);
    for (auto& [key, student] : listed_) {
      if (with_absent || credited_.contains(key)) everyone.push_back(std::move(student));
    }
    std::ranges::sort(everyone, {}, &Handin::id);
    return everyone;
  }

 private:
  [[nodiscard]] std::string cell(const Row& row, const Headings& headings) const {
    const auto column = roster_->column(headings);
    return column ? row[*column] : "";
  }

  [[nodiscard]] std::string name_in(const Row& row) const {
    if (roster_->column(name_headings())) return cell(row, name_headings());
    if (is_participant(row.front()) && row.size() > 1) return row[1];
    return std::string(
        trimmed(cell(row, {"first name"}) + " " + cell(row, {"last name", "surname"})));
  }

  void list(const std::string& id, const Row& row) {
    Handin student;
    student.id = id;
    student.name = name_in(row);
    student.group = cell(row, group_headings());
    const bool is_footer = student.name.empty() && letters_of(id) == "total";
    if (letters_of(id).empty() || is_footer) {
      if (student.name.empty() || letters_of(student.name) == "pointspossible") return;
      return download_->problems.push_back(fmt::format(
          "{} has no id in {}, and is left out.", student.name, roster_->file.filename().string()));
    }
    const auto [entry, is_new] = listed_.try_emplace(id_key(id), student);
    if (entry->second.name != student.name || entry->second.group != student.group) {
      throw InputError(fmt::format("{} has the id {} twice, with different names or groups.",
                                   roster_->file.string(), id));
    }
    if (!is_new) return;
    if (!letters_of(student.group).empty())
      groups_[letters_of(student.group)].push_back(entry->first);
    if (const std::string email = cell(row, {"email", "email address"}); !email.empty()) {
      by_email_[lower_case(email)] = entry->first;
    }
  }

  /// Gives it to its owners, and says whether there are any.
  bool credit(const Handin& handin) {
    std::string key = id_key(handin.id);
    if (!listed_.contains(key)) key = by_email_[lower_case(handin.email)];
    // In Moodle the name goes first, since a group's id may equal some participant's.
    std::string group = letters_of(handin.name);
    if (!groups_.contains(group) || (listed_.contains(key) && download_->layout != "moodle")) {
      // Two ids that differ only in case or zeros are still two people.
      if (!listed_.contains(key) || !claimed_.insert(key).second) return false;
      Handin& owner = listed_[key];
      owner.id = handin.id;
      if (owner.name.empty()) owner.name = handin.name;
      group = letters_of(owner.group);
      if (group.empty()) {
        owner.group = handin.group;
        give(handin, key);
        return true;
      }
    }
    for (const std::string& member : groups_[group]) give(handin, member);
    return true;
  }

  void give(const Handin& handin, const std::string& key) {
    merge_into(listed_[key], handin);
    credited_.insert(key);
  }

  Download* download_;
  const Table* roster_;
  std::map<std::string, Handin> listed_;
  std::map<std::string, std::vector<std::string>> groups_;
  std::map<std::string, std::string> by_email_;
  std::set<std::string> claimed_;
  std::set<std::string> credited_;
};

}  // namespace

Table read_roster(const fs::path& file) {
  return Table::read(
      file, roster_header,
      "there is no header row. It needs one with a heading such as id, username or name");
}

std::string without_participant(const std::string& cell) {
  // "Team 4" or "s1042" may be an id as it stands, so the word must be a known one.
  const std::size_t digits = cell.find_last_not_of("0123456789") + 1;
  const std::string word = letters_of(cell.substr(0, digits));
  const bool is_known =
      std::ranges::any_of(std::array{"particip", "partecip", "teilnehm", "deelnem", "deltag",
                                     "deltak", "uczestnik", "osallistuj"},
                          [&](const char* stem) { return word.starts_with(stem); });
  return is_known && digits < cell.size() ? cell.substr(digits) : cell;
}

std::string id_key(const std::string& id) {
  std::string key = lower_case(without_participant(id));
  if (key.ends_with(".0") && is_digits(key.substr(0, key.size() - 2))) key.resize(key.size() - 2);
  if (is_digits(key)) key.erase(0, std::min(key.find_first_not_of('0'), key.size() - 1));
  return key;
}

std::size_t id_column(const Table& table, const std::set<std::string>& keys) {
  const auto matches = [&](std::size_t column) {
    std::set<std::string> found;
    for (const Row& row : table.rows) {
      if (keys.contains(id_key(row[column]))) found.insert(id_key(row[column]));
    }
    return found.size();
  };
  const bool is_worksheet = !table.rows.empty() && is_participant(table.rows.front().front());
  if (is_worksheet) return 0;
  std::size_t best = table.column(id_headings()).value_or(0);
  for (std::size_t column = 0; column < table.header.size(); ++column) {
    if (column != table.column(group_headings()) && matches(column) > matches(best)) best = column;
  }
  return best;
}

std::vector<Handin> enrol(Download& download, const Table& roster, bool with_absent) {
  return Enrolment(download, roster).students(with_absent);
}

}  // namespace clinic
