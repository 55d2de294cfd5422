#pragma once

#include <termios.h>

#include <optional>

namespace clinic {

/// Single keys from the terminal, unechoed, for as long as it lives. Ctrl-C, Ctrl-D and the signals
/// that would end us all arrive as kQuit, so that the terminal is always put back.
class Keyboard {
 public:
  static constexpr char kQuit = 'q';

  Keyboard();
  Keyboard(const Keyboard&) = delete;
  Keyboard& operator=(const Keyboard&) = delete;
  ~Keyboard();

  /// False if standard input is not a terminal.
  [[nodiscard]] bool has_keys() const { return saved_.has_value(); }

  [[nodiscard]] std::optional<char> wait_for_key(int milliseconds) const;

 private:
  std::optional<termios> saved_;
};

}  // namespace clinic
