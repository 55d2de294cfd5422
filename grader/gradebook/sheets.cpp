#include "gradebook/sheets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "class/roster.h"
#include "gradebook/feedback.h"
#include "support/error.h"
#include "support/text.h"

namespace clinic {
namespace {

/// "10.00" or "10,00", but not "1,000", which could be either.
double top_grade_in(const Table& table, const std::string& cell) {
  const std::string text = replace_all(cell, ",", ".");
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool may_be_thousands = text.size() > 4 && text[text.size() - 4] == '.';
  if (error == std::errc() && end == text.data() + text.size() && number > 0 && number < 1e9 &&
      !may_be_thousands)
    return number;
  throw InputError(fmt::format(
      R"({}: the assignment's highest grade is "{}", and should be a plain number above 0, such as 100.)",
      table.file.string(), cell));
}

std::string scaled_total(const Gradebook& book, const Grade& grade, double top) {
  return format_points(book.most_points() > 0 ? *grade.total() * top / book.most_points() : 0);
}

Row as_text(std::span<const std::string> cells) {
  Row row(cells.size());
  std::ranges::transform(cells, row.begin(), text_cell);
  return row;
}

/// Pairs an LMS's rows with our grades, and knows who is left over.
class Pairing {
 public:
  Pairing(const Gradebook& book, const Table& table) : table_(&table) {
    std::set<std::string> keys;
    for (const Grade& grade : book.grades) {
      keys.insert(id_key(grade.student.id));
      grades_.emplace(id_key(grade.student.id), &grade);
    }
    ids_ = id_column(table, keys);
  }

  /// Null for a row that is nobody's, or that could be two students'.
  const Grade* grade_of(const Row& row) {
    const std::string key = id_key(row[ids_]);
    if (grades_.count(key) != 1) return nullptr;
    paired_.insert(key);
    return grades_.find(key)->second;
  }

  [[nodiscard]] std::vector<std::string> left_over() const {
    std::vector<std::string> problems;
    for (const auto& [key, grade] : grades_) {
      if (paired_.contains(key)) continue;
      if (paired_.empty()) {
        throw InputError(fmt::format("{} does not fit this class: no column has ids such as {}.",
                                     table_->file.string(), label_of(grade->student)));
      }
      problems.push_back(fmt::format("{} has no row in {}, so that file lacks their grade.",
                                     label_of(grade->student), table_->file.filename().string()));
    }
    return problems;
  }

 private:
  const Table* table_;
  std::size_t ids_ = 0;
  std::multimap<std::string, const Grade*> grades_;
  std::set<std::string> paired_;
};

/// Canvas heads an assignment "Title (12345)", and people leave the number off.
std::size_t assignment_column(const Table& table, std::size_t first, const std::string& wanted) {
  std::vector<std::size_t> found;
  Row assignments;
  for (std::size_t column = first; column < table.header.size(); ++column) {
    const std::string& heading = table.header[column];
    if (letters_of(heading) == letters_of(wanted)) return column;
    if (!heading.ends_with(')')) continue;
    assignments.push_back(heading);
    if (letters_of(heading.substr(0, heading.rfind('('))) == letters_of(wanted))
      found.push_back(column);
  }
  if (found.size() == 1) return found.front();
  throw InputError(fmt::format("{} has {} column \"{}\". Name one of these with --column:\n  {}",
                               table.file.string(), found.empty() ? "no" : "more than one", wanted,
                               fmt::join(assignments, "\n  ")));
}

std::optional<std::string> canvas_cell(const Gradebook& book, const Grade* grade, double top) {
  if (grade == nullptr || grade->is_unresolved()) return std::nullopt;
  return grade->excused ? "EX" : scaled_total(book, *grade, top);
}

Sheet new_canvas_assignment(const Gradebook& book, const std::string& title) {
  Sheet sheet{csv_line({"Student", "ID", "Section", text_cell(title)}) +
              csv_line({"Points Possible", "", "", format_points(book.most_points())})};
  for (const Grade& grade : book.grades) {
    if (const auto cell = canvas_cell(book, &grade, book.most_points())) {
      sheet.csv +=
          csv_line({text_cell(grade.student.name), text_cell(grade.student.id), "", *cell});
    }
  }
  return sheet;
}

}  // namespace

std::string plain_sheet(const Gradebook& book) {
  Row header{"id", "name", "group", "late", "total", "out of"};
  for (const WeightedLesson& each : book.lessons) {
    const std::string& id = each.lesson->id;
    header.insert(header.end(), {id, id + " status", id + " speedup"});
  }
  const auto cell = [](const std::optional<double>& number) {
    return number ? format_points(*number) : "";
  };
  // The mark makes Excel read the names as UTF-8.
  std::string csv = "\xef\xbb\xbf" + csv_line(header);
  for (const Grade& grade : book.grades) {
    Row row{text_cell(grade.student.id),
            text_cell(grade.student.name),
            text_cell(grade.student.group),
            grade.is_late() ? "yes" : "no",
            cell(grade.total()),
            format_points(book.most_points())};
    for (const Mark& mark : grade.marks) {
      row.insert(row.end(), {cell(mark.score), mark.status,
                             cell(mark.result ? mark.result->speedup : std::nullopt)});
    }
    csv += csv_line(row);
  }
  return csv;
}

Sheet canvas_sheet(const Gradebook& book, const ClassOptions& options) {
  const std::string& wanted = options.column.empty() ? book.title : options.column;
  if (options.canvas.empty()) return new_canvas_assignment(book, wanted);

  const Table table = read_roster(options.canvas);
  const auto section = table.column({"section"});
  if (!section)
    throw InputError(options.canvas +
                     " has no Section column. Export the gradebook from Canvas, and leave its "
                     "first columns as they are.");
  const std::size_t column = assignment_column(table, *section + 1, wanted);
  // Only this column goes back, so that the import cannot undo a change to another.
  const auto line = [&](const Row& row, const std::string& last) {
    Row cells = as_text(std::span(row).first(*section + 1));
    cells.push_back(last);
    return csv_line(cells);
  };

  Sheet sheet{line(table.header, text_cell(table.header[column]))};
  double top = book.most_points();
  for (const Row& row : table.rows) {
    if (letters_of(row.front()) != "pointspossible") continue;
    top = top_grade_in(table, row[column]);
    sheet.csv += line(row, format_points(top));
  }
  Pairing pairing(book, table);
  for (const Row& row : table.rows) {
    if (const auto cell = canvas_cell(book, pairing.grade_of(row), top))
      sheet.csv += line(row, *cell);
  }
  sheet.problems = pairing.left_over();
  return sheet;
}

Sheet moodle_sheet(const Gradebook& book, const ClassOptions& options) {
  const Table table = read_roster(options.moodle);
  const auto column = table.column({options.column.empty() ? "Grade" : options.column});
  // In other languages the maximum is known only by its place.
  const std::size_t maximum = table.column({"Maximum Grade"}).value_or(column.value_or(0) + 1);
  if (!column || maximum == table.header.size()) {
    throw InputError(
        fmt::format("{} should be Moodle's grading worksheet, with the grade's column and then its "
                    "maximum's. Name the first with --column:\n  {}",
                    options.moodle, fmt::join(table.header, "\n  ")));
  }
  const auto comments = table.column({"Feedback comments"});
  Sheet sheet{csv_line(as_text(table.header))};
  Pairing pairing(book, table);
  for (const Row& row : table.rows) {
    const Grade* grade = pairing.grade_of(row);
    if (grade == nullptr || !grade->total()) continue;
    const std::string& top = row[maximum];
    Row cells = as_text(row);
    cells[*column] = scaled_total(book, *grade, top_grade_in(table, top));
    // Moodle reads numbers in the language in which it wrote them.
    if (top.find(',') != std::string::npos) std::ranges::replace(cells[*column], '.', ',');
    if (comments) cells[*comments] = feedback_summary(*grade);
    sheet.csv += csv_line(cells);
  }
  sheet.problems = pairing.left_over();
  return sheet;
}

}  // namespace clinic
