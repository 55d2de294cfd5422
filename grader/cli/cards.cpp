#include "result/cards.h"

#include <fmt/format.h>

#include "cli/commands.h"
#include "course/costs_file.h"
#include "support/json.h"
#include "support/text.h"

namespace clinic {

Exit cards_command(const Context& context, const std::vector<std::string>& names) {
  std::string text = fmt::format(
      "The plain cure's speedup on each card. These are calculated, and not measured.\n"
      "A card with a dash lacks the lesson's instructions.\n\n{:24}",
      "");
  for (const CardFigures& card : kStudentCards) text += fmt::format("  {:>8}", card.name);
  text += "\n";

  Json lessons = Json::array();
  for (const Lesson* lesson : context.select(names)) {
    const std::optional<Costs> costs = recorded_costs(*lesson);
    Json speedups;
    text += fmt::format("{:24}", lesson->id);
    if (costs) {
      for (const CardFigures& card : kStudentCards) {
        const std::size_t width = std::max<std::size_t>(8, std::string_view(card.name).size());
        if (!lesson->needed_architecture.allows(card.architecture)) {
          speedups[card.name] = nullptr;
          text += fmt::format("  {:>{}}", "-", width);
          continue;
        }
        const double speedup = costs->speedup_on(card);
        speedups[card.name] = speedup;
        text += context.style.paint(speedup < kLeastEffect ? Tone::bad : Tone::good,
                                    fmt::format("  {:>{}}", format_speedup(speedup), width));
      }
    } else {
      text += "  no current costs; calibrate records them";
    }
    text += "\n";
    lessons.push_back({{"lesson", lesson->id},
                       {"measured_on", costs ? Json(costs->gpu) : Json()},
                       {"speedups", speedups}});
  }
  fmt::print("{}", context.json ? dump({{"schema", 1}, {"lessons", lessons}}, 2) + "\n" : text);
  return Exit::done;
}

}  // namespace clinic
