#include "cli/keyboard.h"

#include <poll.h>
#include <unistd.h>

#include <cctype>
#include <csignal>

namespace clinic {
namespace {

constexpr char kControlC = 3;
constexpr char kControlD = 4;

volatile std::sig_atomic_t asked_to_end = 0;

}  // namespace

Keyboard::Keyboard() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    std::signal(signal, [](int) { asked_to_end = 1; });
  }
  termios settings{};
  if (::tcgetattr(STDIN_FILENO, &settings) != 0) return;
  saved_ = settings;
  settings.c_lflag &= ~tcflag_t{ICANON | ECHO | ISIG};
  settings.c_cc[VMIN] = 1;
  ::tcsetattr(STDIN_FILENO, TCSANOW, &settings);
}

Keyboard::~Keyboard() {
  if (saved_) ::tcsetattr(STDIN_FILENO, TCSAFLUSH, &*saved_);
}

std::optional<char> Keyboard::wait_for_key(int milliseconds) const {
  pollfd input{has_keys() ? STDIN_FILENO : -1, POLLIN, 0};
  const bool ready = ::poll(&input, 1, milliseconds) > 0;
  if (asked_to_end != 0) return kQuit;
  if (!ready) return std::nullopt;
  unsigned char key = 0;
  if (::read(STDIN_FILENO, &key, 1) != 1 || key == kControlC || key == kControlD) return kQuit;
  return static_cast<char>(std::tolower(key));
}

}  // namespace clinic
