#include "benchmark/mutation.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <regex>
#include <set>

#include "benchmark/code_tokens.h"
#include "support/text.h"

namespace clinic {
namespace {

/// Some tokens in a row, with both ends.
struct TokenRange {
  std::size_t first;
  std::size_t last;

  [[nodiscard]] bool holds(std::size_t at) const { return first <= at && at <= last; }
};

/// `for (start; condition; step)`
struct LoopHead {
  TokenRange start;
  TokenRange condition;
  TokenRange step;
};

/// The text in one line, with single spaces and without comments.
std::string in_one_line(std::string_view text) {
  static const std::regex blanks(R"((\s|//.*)+)");
  return std::string(trimmed(std::regex_replace(std::string(text), blanks, " ")));
}

/// The whole lines that these characters lie in.
std::string_view lines_around(std::string_view text, std::size_t start, std::size_t end) {
  const std::size_t first = start == 0 ? 0 : text.rfind('\n', start - 1) + 1;
  return text.substr(first, text.find('\n', end) - first);
}

class MutationFinder {
 public:
  explicit MutationFinder(std::string_view source) : code_(source) {
    for (std::size_t at = 0; at < code_.size(); ++at) note_structure(at);
  }

  std::vector<Mutation> find() {
    for (std::size_t at = 0; at < code_.size(); ++at) {
      if (std::ranges::any_of(untouched_, [&](TokenRange range) { return range.holds(at); }))
        continue;
      drop_wait(at);
      make_atomic_plain(at);
      change_comparison(at);
      drop_clamp(at);
      drop_test_for_empty(at);
      start_or_round_wrongly(at);
      shrink_array(at);
      shrink_dynamic_array(at);
      narrow_index(at);
    }
    return std::move(found_);
  }

 private:
  [[nodiscard]] std::size_t end_of_body(std::size_t first) const {
    const std::size_t stop = code_.next_of(first - 1, {"{", ";"});
    return code_.partner(stop);
  }

  void note_structure(std::size_t at) {
    const std::size_t close = code_.partner(at + 1);
    if (code_.reads(at, {"void", "solve", "("}))
      solve_ = {at, end_of_body(code_.partner(at + 2) + 1)};
    if (code_.is_one_of(at, {"while", "static_assert"}))
      untouched_.push_back({at, end_of_body(close + 1)});
    if (code_.is_one_of(at, {"float", "double"}) && code_.is_name(at + 1))
      reals_.push_back(code_[at + 1]);
    if (code_[at] == "do") untouched_.push_back({at, end_of_body(at + 1)});
    if (code_[at] != "for") return;
    const std::size_t first = code_.next_of(at + 1, {";"});
    if (first == close) return;  // A loop over a range.
    const std::size_t second = code_.next_of(first, {";"});
    loops_.push_back({{at + 2, first - 1}, {first + 1, second - 1}, {second + 1, close - 1}});
    // A loop with no limit to count up to may be waiting for something.
    if (!is_comparison(code_.next_of(first, {"<", "<=", ">", ">=", ";"})))
      untouched_.push_back({at, end_of_body(close + 1)});
    untouched_.push_back(loops_.back().step);
  }

  /// The brackets of a template have no space on the inside.
  [[nodiscard]] bool is_comparison(std::size_t at) const {
    return code_.is_one_of(at, {"<", "<=", ">", ">="}) &&
           code_.end_of(at - 1) < code_.start_of(at) && code_.end_of(at) < code_.start_of(at + 1);
  }

  [[nodiscard]] const LoopHead* loop_with(TokenRange LoopHead::* part, std::size_t at) const {
    const auto found =
        std::ranges::find_if(loops_, [&](const LoopHead& loop) { return (loop.*part).holds(at); });
    return found == loops_.end() ? nullptr : &*found;
  }

  [[nodiscard]] bool mentions(TokenRange range, std::string_view text) const {
    for (std::size_t at = range.first; at <= range.last; ++at) {
      if (code_[at] == text && code_[at - 1] != ".") return true;
    }
    return false;
  }

  void replace(Mutator mutator, TokenRange range, std::string_view with) {
    const std::string_view source = code_.source();
    const std::size_t start = code_.start_of(range.first);
    const std::size_t end = code_.end_of(range.last);
    std::string text = fmt::format("{}{}{}", source.substr(0, start), with, source.substr(end));
    const std::string_view lines = lines_around(source, start, end);
    std::size_t before = range.first;
    while (before < code_.size() && code_[before].data() >= lines.data()) --before;
    const std::size_t previous = code_.start_of(before);
    const LineChange change{in_one_line(lines_around(source, previous, previous)),
                            in_one_line(lines),
                            in_one_line(lines_around(text, start, start + with.size()))};
    if (!changes_.insert(change).second) return;
    const auto number = 1 + std::ranges::count(source.substr(0, start), '\n');
    found_.push_back({mutator, change, static_cast<int>(number),
                      solve_ && solve_->holds(range.first), std::move(text)});
  }

  void drop_wait(std::size_t at) {
    const std::size_t close = code_.partner(at + 1);
    if (code_[at + 1] != "(" || code_[close + 1] != ";") return;
    if (code_.is_one_of(at, {"__syncthreads", "__syncwarp"}))
      replace(Mutator::drop_barrier, {at, close}, "");
    if (code_[at].starts_with("__threadfence")) replace(Mutator::drop_fence, {at, close}, "");
  }

  /// An exchange may take or release a lock, and so stays as it is.
  void make_atomic_plain(std::size_t at) {
    static const std::map<std::string_view, std::string_view> updates{
        {"atomicAdd", "*{0} += {1}"},          {"atomicSub", "*{0} -= {1}"},
        {"atomicOr", "*{0} |= {1}"},           {"atomicAnd", "*{0} &= {1}"},
        {"atomicXor", "*{0} ^= {1}"},          {"atomicMin", "*{0} = min(*{0}, {1})"},
        {"atomicMax", "*{0} = max(*{0}, {1})"}};
    const auto update = updates.find(code_[at]);
    const std::size_t close = code_.partner(at + 1);
    if (update == updates.end() || !code_.is_one_of(at - 1, {";", "{", "}", ")", "else"})) return;
    const std::size_t comma = code_.next_of(at + 1, {","});
    replace(Mutator::plain_atomic, {at, close},
            fmt::format(fmt::runtime(update->second),
                        fmt::format("({})", code_.text(at + 2, comma - 1)),
                        code_.text(comma + 1, close - 1)));
  }

  /// Whether a comparison seems to be of an index with its limit, and not of data.
  [[nodiscard]] bool compares_indices(TokenRange comparison) const {
    static const std::regex data(R"(\[|\d\.\d|\de-|\w+\.(\w+) [<>]=? \w+\.\1$|< 0$)");
    const auto is_mentioned = [&](std::string_view name) { return mentions(comparison, name); };
    return std::ranges::none_of(reals_, is_mentioned) &&
           !std::regex_search(std::string(code_.text(comparison.first, comparison.last)), data);
  }

  void change_comparison(std::size_t at) {
    if (!is_comparison(at)) return;
    const std::initializer_list<std::string_view> ends{",", ";", "&&", "||",    "?",
                                                       ":", "=", "+=", "return"};
    const TokenRange whole{code_.previous_of(at, ends) + 1, code_.next_of(at, ends) - 1};
    if (!compares_indices(whole)) return;
    const std::string_view sign = code_[at];
    const LoopHead* loop = loop_with(&LoopHead::condition, at);
    if (loop == nullptr)
      replace(Mutator::drop_bounds_check, whole, sign.starts_with('<') ? "true" : "false");
    // Only a loop that counts up is sure to end if it may go on for longer.
    const bool may_go_on =
        loop == nullptr ||
        (sign == "<" && (mentions(loop->step, "++") || mentions(loop->step, "+=")));
    if (sign.ends_with('=')) {
      replace(Mutator::off_by_one, {at, at}, sign.substr(0, 1));
    } else if (may_go_on) {
      replace(Mutator::off_by_one, {at, at}, fmt::format("{}=", sign));
    }
  }

  /// `min(index, count - 1)`
  void drop_clamp(std::size_t at) {
    const std::size_t close = code_.partner(at + 1);
    if (!code_.reads(at, {"min", "("}) || !code_.reads(close - 2, {"-", "1"})) return;
    replace(Mutator::drop_bounds_check, {at, close},
            fmt::format("({})", code_.text(at + 2, code_.next_of(at + 1, {","}) - 1)));
  }

  /// `args.n == 0`
  void drop_test_for_empty(std::size_t at) {
    if (code_.reads(at, {"args", "."}) && code_.reads(at + 3, {"==", "0"}))
      replace(Mutator::drop_bounds_check, {at, at + 4}, "false");
  }

  /// A loop that skips its first index, and a division that no longer always rounds up.
  void start_or_round_wrongly(std::size_t at) {
    const LoopHead* loop = loop_with(&LoopHead::start, at);
    if (loop != nullptr && at == loop->start.last &&
        code_[code_.next_of(at + 1, {"<", "<=", ";"})] != ";") {
      replace(Mutator::off_by_one, {at, at},
              code_[at] == "0" ? "1" : fmt::format("{} + 1", code_[at]));
    }
    if (code_.reads(at, {"-", "1", ")", "/"})) replace(Mutator::off_by_one, {at + 1, at + 1}, "2");
  }

  void shrink_array(std::size_t at) {
    // Only a declaration has two names in a row.
    if (!code_.is_name(at) || !code_.is_name(at + 1) || code_.is_one_of(at, {"return", "else"}))
      return;
    for (std::size_t open = at + 2; code_[open] == "["; open = code_.partner(open) + 1) {
      const std::size_t last = code_.partner(open) - 1;
      if (last > open)
        replace(Mutator::shrink_array, {last, last}, fmt::format("{} - 1", code_[last]));
    }
  }

  /// The third value of a launch is the bytes of its shared memory.
  void shrink_dynamic_array(std::size_t at) {
    if (code_[at] != "<<<") return;
    const auto next = [&](std::size_t from) { return code_.next_of(from, {",", ">>>"}); };
    const std::size_t second = next(next(at));
    if (code_[second] != "," || code_.reads(second + 1, {"0"})) return;
    const std::size_t last = next(second) - 1;
    replace(Mutator::shrink_array, {last, last}, fmt::format("{} - 4", code_[last]));
  }

  /// A size_t, or what is worked out from the block's number, gets 16 bits. The lessons' limits
  /// make 32 bits enough.
  void narrow_index(std::size_t at) {
    if (code_[at] != "const") return;
    const bool is_wide = code_.reads(at + 1, {"std", "::", "size_t"});
    if (!is_wide && !code_.is_one_of(at + 1, {"int", "unsigned"})) return;
    const std::size_t name = at + (is_wide ? 4 : 2);
    if (code_[name + 1] != "=") return;
    const TokenRange value{name + 2, code_.next_of(name, {";"})};
    const bool is_a_step = std::ranges::any_of(
        loops_, [&](const LoopHead& loop) { return mentions(loop.step, code_[name]); });
    if (is_a_step || (!is_wide && !mentions(value, "blockIdx"))) return;
    replace(Mutator::narrow_index, {at + 1, name - 1}, "unsigned short");
  }

  CodeTokens code_;
  std::vector<LoopHead> loops_;
  std::vector<TokenRange> untouched_;
  std::vector<std::string_view> reals_;  ///< Names that are declared as floats or doubles.
  std::optional<TokenRange> solve_;
  std::set<LineChange> changes_;
  std::vector<Mutation> found_;
};

}  // namespace

std::vector<Mutation> mutations_of(std::string_view source) {
  return MutationFinder(source).find();
}

std::string without_line_information(std::string_view ptx) {
  std::string kept;
  for (const std::string& line : lines_of(ptx.substr(0, ptx.find(".section")))) {
    const std::string_view text = trimmed(line);
    const bool is_position = text.starts_with(".loc") && !text.starts_with(".local");
    if (!text.empty() && !is_position && !text.starts_with(".file") && !text.starts_with("//"))
      kept += fmt::format("{}\n", text);
  }
  return kept;
}

}  // namespace clinic
