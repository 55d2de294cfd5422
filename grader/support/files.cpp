#include "support/files.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>
#include <sstream>

#include "support/descriptor.h"
#include "support/error.h"
#include "support/text.h"

namespace clinic {

std::string read_file(const fs::path& path, std::size_t most_bytes) {
  const std::string action = "cannot read " + path.string();
  const Descriptor file(checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC), action));
  std::string contents;
  std::array<char, 65536> block{};
  while (const auto count = checked(::read(file.get(), block.data(), block.size()), action)) {
    contents.append(block.data(), static_cast<std::size_t>(count));
    if (contents.size() >= most_bytes) return contents.substr(0, most_bytes);
  }
  return contents;
}

std::string read_saved_text(const fs::path& path) {
  constexpr std::size_t kLongestBytes = std::size_t{16} << 20;
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  const auto refusal = [&](const char* why) { return InputError(path.string() + why); };
  if (!fs::exists(path) || fs::is_directory(path)) throw refusal(": there is no such file.");
  const std::string text = read_file(path, kLongestBytes + 1);
  if (text.size() > kLongestBytes) throw refusal(" is larger than 16 MiB, the limit.");
  if (text.find('\0') != std::string::npos || !is_utf8(text)) {
    throw refusal(" is not UTF-8 text. Save it as UTF-8; in a spreadsheet, as \"CSV UTF-8\".");
  }
  return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

void write_file(const fs::path& path, std::string_view contents, bool durable) {
  const std::string action = "cannot write " + path.string();
  fs::create_directories(fs::absolute(path).parent_path());
  const std::string draft = fmt::format("{}.{:08x}.tmp", path.string(), std::random_device()());
  const Descriptor file(
      checked(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), action));
  try {
    while (!contents.empty()) {
      const auto count = checked(::write(file.get(), contents.data(), contents.size()), action);
      contents.remove_prefix(static_cast<std::size_t>(count));
    }
    if (durable) checked(::fsync(file.get()), action);
    fs::rename(draft, path);
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
}

void require_room(const fs::path& folder) {
  const fs::path probe = folder / fmt::format("room-{:08x}", std::random_device()());
  write_file(probe, std::string(std::size_t{1} << 20, ' '));
  fs::remove(probe);
}

std::vector<fs::path> sorted_entries(const fs::path& folder) {
  if (!fs::is_directory(folder)) return {};
  std::vector<fs::path> entries(fs::directory_iterator(folder), {});
  std::ranges::sort(entries);
  return entries;
}

bool is_inside(const fs::path& path, const fs::path& folder) {
  const fs::path relative = fs::relative(fs::absolute(path), fs::absolute(folder));
  return !relative.empty() && *relative.begin() != "..";
}

std::string shown_path(const fs::path& path) {
  const fs::path whole = fs::absolute(path);
  return is_inside(whole, fs::current_path()) ? fs::relative(whole) : whole;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<fs::path> folders_in(const char* variable) {
  std::vector<fs::path> folders;
  std::istringstream list(environment(variable));
  for (std::string folder; std::getline(list, folder, ':');) {
    if (folder.starts_with('/')) folders.emplace_back(folder);
  }
  return folders;
}

std::optional<fs::path> find_program(std::string_view name, const std::vector<fs::path>& folders) {
  for (const fs::path& folder : folders) {
    fs::path candidate = folder / name;
    if (::access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) return candidate;
  }
  return std::nullopt;
}

fs::path prefix_of(const fs::path& program) {
  return fs::canonical(program).parent_path().parent_path();
}

ScratchFolder::ScratchFolder() {
  std::string pattern = fs::canonical(fs::temp_directory_path()) / "kernel-clinic-XXXXXX";
  checked(::mkdtemp(pattern.data()) != nullptr ? 0 : -1, "cannot create " + pattern);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace clinic
