#include "intake/layout.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace clinic {
namespace {

/// `<Full Name>_<id>_assignsubmission_<plugin>`, as a folder or in front of `_<file>`.
class MoodleLayout final : public Layout {
 public:
  [[nodiscard]] std::string name() const override { return "moodle"; }

  [[nodiscard]] std::optional<Origin> origin_of(const std::string& entry) const override {
    constexpr std::string_view kMark = "_assignsubmission_";
    const std::size_t mark = entry.find(kMark);
    if (mark == std::string::npos || mark == 0) return std::nullopt;
    const std::size_t before_id = entry.rfind('_', mark - 1);
    if (before_id == std::string::npos) return std::nullopt;
    const std::string id = entry.substr(before_id + 1, mark - before_id - 1);
    if (!is_digits(id)) return std::nullopt;
    const std::size_t before_file = entry.find('_', mark + kMark.size());
    return Origin{id, entry.substr(0, before_id),
                  before_file == std::string::npos ? "" : entry.substr(before_file + 1)};
  }
};

class PlainLayout final : public Layout {
 public:
  [[nodiscard]] std::string name() const override { return "plain"; }

  [[nodiscard]] std::optional<Origin> origin_of(const std::string& entry) const override {
    if (!is_archive_name(entry)) return Origin{entry, entry};
    fs::path id = fs::path(entry).stem();
    if (lower_case(id.extension()) == ".tar") id = id.stem();
    return Origin{id, id, entry};
  }
};

}  // namespace

std::unique_ptr<Layout> Layout::recognise(const std::set<std::string>& entries) {
  // Canvas's names are the least distinctive, so it is asked last.
  std::array<std::unique_ptr<Layout>, 4> layouts{
      gradescope_layout(), std::make_unique<MoodleLayout>(), blackboard_layout(entries),
      canvas_layout(entries)};
  for (std::unique_ptr<Layout>& layout : layouts) {
    const auto understood = std::ranges::count_if(
        entries, [&](const std::string& entry) { return layout->origin_of(entry).has_value(); });
    if (understood > 0 && 2 * understood >= std::ssize(entries)) return std::move(layout);
  }
  return nullptr;
}

std::unique_ptr<Layout> Layout::plain() { return std::make_unique<PlainLayout>(); }

}  // namespace clinic
