#pragma once

#include <set>

#include "class/table.h"
#include "intake/handin.h"

namespace clinic {

/// Any list of students with a header: an LMS's export, a Moodle worksheet, or one's own.
Table read_roster(const fs::path& file);

/// The number in "Participant 1042", in several languages; otherwise the cell as it is.
std::string without_participant(const std::string& cell);

/// An id as it is compared: spreadsheets drop leading zeros, and people change case.
std::string id_key(const std::string& id);

/// The column that holds the most of these keys, or failing that the one headed as an id.
std::size_t id_column(const Table& table, const std::set<std::string>& keys);

/// Everyone who gets a grade, in id order, each with all that their group handed in. What does not
/// fit is added to the download's problems.
/// @param with_absent whether the roster's students count even if nothing came from them
std::vector<Handin> enrol(Download& download, const Table& roster, bool with_absent);

}  // namespace clinic
