#pragma once

#include <string_view>
#include <vector>

namespace clinic {

/// The words, numbers and signs of a C++ file, without its comments and preprocessor lines. An
/// index outside it gives an empty token.
class CodeTokens {
 public:
  /// `source` must outlive this.
  explicit CodeTokens(std::string_view source);

  [[nodiscard]] std::string_view source() const { return source_; }
  [[nodiscard]] std::size_t size() const { return tokens_.size(); }
  std::string_view operator[](std::size_t at) const;

  /// Where a token begins and ends in the source.
  [[nodiscard]] std::size_t start_of(std::size_t at) const;
  [[nodiscard]] std::size_t end_of(std::size_t at) const;
  /// The source from the start of one token to the end of another.
  [[nodiscard]] std::string_view text(std::size_t first, std::size_t last) const;

  [[nodiscard]] bool is_name(std::size_t at) const;
  [[nodiscard]] bool is_one_of(std::size_t at, std::initializer_list<std::string_view> texts) const;
  /// Whether the tokens from this one on are these.
  [[nodiscard]] bool reads(std::size_t at, std::initializer_list<std::string_view> texts) const;

  /// The other bracket of a pair. For any other token, the token itself.
  [[nodiscard]] std::size_t partner(std::size_t at) const;

  /// The next of these tokens that is in no bracket that opens after `from`, or else the bracket
  /// that closes around `from`.
  [[nodiscard]] std::size_t next_of(std::size_t from,
                                    std::initializer_list<std::string_view> texts) const;
  /// The same, backwards.
  [[nodiscard]] std::size_t previous_of(std::size_t from,
                                        std::initializer_list<std::string_view> texts) const;

 private:
  std::string_view source_;
  std::vector<std::string_view> tokens_;
  std::vector<std::size_t> partners_;
};

}  // namespace clinic
