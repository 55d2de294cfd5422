#include "handout/handout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.h"
#include "support/error.h"
#include "support/json.h"
#include "support/text.h"

namespace clinic {
namespace {

Exit lay(const Context& context, const Handout& handout, const fs::path& folder,
         const std::string& closing) {
  const auto [kernels, backups] = handout.lay_into(folder);
  if (context.json) {
    fmt::print("{}\n", dump({{"schema", 1},
                             {"folder", folder.string()},
                             {"kept", kernels},
                             {"backups", backups},
                             {"uncalibrated", handout.uncalibrated},
                             {"without_costs", handout.without_costs}},
                            2));
    return Exit::done;
  }
  for (const std::string& kernel : kernels) fmt::print("Kept the edited {}.\n", printable(kernel));
  for (const std::string& backup : backups)
    fmt::print("An edited file was replaced, and is kept as {}.\n", printable(backup));
  fmt::print("{}\n", printable(closing));
  if (!handout.uncalibrated.empty()) {
    fmt::print(
        "\nThese lessons have no current calibration. For exact targets, run calibrate on a GPU "
        "like the students', and then this again:\n  {}\n",
        fmt::join(handout.uncalibrated, "\n  "));
  }
  if (!handout.without_costs.empty()) {
    fmt::print(
        "\nThese have no current costs, so on an uncalibrated GPU their threshold holds and may be "
        "out of "
        "reach. Run calibrate on any GPU:\n  {}\n",
        fmt::join(handout.without_costs, "\n  "));
  }
  return Exit::done;
}

}  // namespace

Exit handout_command(const Context& context, const std::string& folder,
                     const std::vector<std::string>& names) {
  const std::vector<const Lesson*> lessons = context.select(names);
  const Handout handout = Handout::make(context.installation, context.course, lessons);
  return lay(context, handout, folder,
             fmt::format("{} holds {} for students, with no solutions or private tests.", folder,
                         counted(lessons.size(), "lesson")));
}

Exit update_command(const Context& context, const std::string& newer) {
  if (!fs::exists(context.course.root() / "handout.json")) {
    throw InputError(fmt::format("{} is not a handout, so there is nothing to update.",
                                 context.course.root().string()));
  }
  return lay(context, Handout::read(newer), context.course.root(),
             "Your copy is up to date. The next ./grade builds what has changed.");
}

}  // namespace clinic
