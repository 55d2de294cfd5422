#include <fmt/format.h>

#include <algorithm>

#include "cli/command_line.h"
#include "support/error.h"
#include "support/json.h"
#include "support/text.h"

namespace clinic {
namespace {

Exit complain(const std::exception& error, bool json, Exit exit) {
  fmt::print(stderr, "{}\n", printable(error.what()));
  if (json) fmt::print("{}\n", dump({{"schema", 1}, {"error", error.what()}}));
  return exit;
}

Exit run_grader(int argc, char** argv) {
  const bool json = std::count(argv, argv + argc, std::string_view("--json")) > 0;
  try {
    return obey_command_line(argc, argv);
  } catch (const InputError& error) {
    return complain(error, json, Exit::bad_usage);
  } catch (const std::exception& error) {
    return complain(error, json, Exit::ungraded);
  }
}

}  // namespace
}  // namespace clinic

int main(int argc, char** argv) { return static_cast<int>(clinic::run_grader(argc, argv)); }
