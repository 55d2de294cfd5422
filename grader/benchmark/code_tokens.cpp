#include "benchmark/code_tokens.h"

#include <algorithm>
#include <cctype>
#include <regex>

namespace clinic {

CodeTokens::CodeTokens(std::string_view source) : source_(source) {
  static const std::regex pattern(
      R"((//.*|/\*[\s\S]*?\*/|#(?:\\\n|.)*)|"(?:\\.|[^"\\])*"|\.?\d(?:[eEpP][-+]|[\w.'])*|)"
      R"('(?:\\.|[^'\\])*'|\w+|<<<|>>>|<<=?|>>=?|&&|\|\||\+\+|--|->|::|[-+*/%&|^<>=!]=|\S)");
  std::vector<std::size_t> open;
  for (std::cregex_iterator match(std::to_address(source.begin()), std::to_address(source.end()),
                                  pattern);
       match != std::cregex_iterator(); ++match) {
    if ((*match)[1].matched) continue;
    const std::size_t at = tokens_.size();
    tokens_.emplace_back((*match)[0].first, (*match)[0].second);
    partners_.push_back(at);
    if (is_one_of(at, {"(", "[", "{"})) open.push_back(at);
    if (is_one_of(at, {")", "]", "}"}) && !open.empty()) {
      std::swap(partners_[at], partners_[open.back()]);
      open.pop_back();
    }
  }
}

std::string_view CodeTokens::operator[](std::size_t at) const {
  return at < size() ? tokens_[at] : std::string_view();
}

std::size_t CodeTokens::start_of(std::size_t at) const {
  return at < size() ? static_cast<std::size_t>(tokens_[at].data() - source_.data())
                     : source_.size();
}

std::size_t CodeTokens::end_of(std::size_t at) const { return start_of(at) + (*this)[at].size(); }

std::string_view CodeTokens::text(std::size_t first, std::size_t last) const {
  return source_.substr(start_of(first), end_of(last) - start_of(first));
}

bool CodeTokens::is_name(std::size_t at) const {
  return at < size() &&
         (std::isalpha(static_cast<unsigned char>(tokens_[at][0])) != 0 || tokens_[at][0] == '_');
}

bool CodeTokens::is_one_of(std::size_t at, std::initializer_list<std::string_view> texts) const {
  return std::ranges::count(texts, (*this)[at]) > 0;
}

bool CodeTokens::reads(std::size_t at, std::initializer_list<std::string_view> texts) const {
  return std::ranges::all_of(texts, [&](std::string_view text) { return (*this)[at++] == text; });
}

std::size_t CodeTokens::partner(std::size_t at) const { return at < size() ? partners_[at] : at; }

std::size_t CodeTokens::next_of(std::size_t from,
                                std::initializer_list<std::string_view> texts) const {
  std::size_t at = from + 1;
  while (at < size() && !is_one_of(at, texts) && partner(at) >= at) at = partner(at) + 1;
  return at;
}

std::size_t CodeTokens::previous_of(std::size_t from,
                                    std::initializer_list<std::string_view> texts) const {
  std::size_t at = from - 1;
  while (at < size() && !is_one_of(at, texts) && partner(at) <= at) at = partner(at) - 1;
  return at;
}

}  // namespace clinic
