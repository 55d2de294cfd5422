#include "sandbox/sandbox.h"

#include <algorithm>

namespace clinic {
namespace {

std::vector<fs::path> system_folders() {
  return {"/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"};
}

/// All of the driver's nodes: CUDA_VISIBLE_DEVICES does not say which one a GPU is.
std::vector<fs::path> gpu_nodes() {
  std::vector<fs::path> nodes = sorted_entries("/dev");
  std::erase_if(nodes, [](const fs::path& node) {
    return !node.filename().string().starts_with("nvidia") && node != "/dev/dxg";
  });
  return nodes;
}

}  // namespace

Command Sandbox::confine(Command command, const Access& access) const {
  if (!bubblewrap_) return command;

  std::vector<std::string> line{*bubblewrap_, "--unshare-all", "--die-with-parent"};
  const auto add = [&line](std::initializer_list<std::string> words) {
    line.insert(line.end(), words);
  };
  add({"--new-session", "--cap-drop", "ALL"});
  add({"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"});

  std::vector<fs::path> visible = system_folders();
  if (access.gpu) visible.emplace_back("/sys");
  const auto is_visible = [&visible](const fs::path& path) {
    return std::ranges::any_of(visible, [&](const fs::path& top) { return is_inside(path, top); });
  };
  const auto is_hidden = [this](const fs::path& path) {
    return std::ranges::any_of(hidden_, [&](const fs::path& top) { return is_inside(path, top); });
  };

  // Mounts cover earlier ones: first what is readable, then the masks, then their exceptions.
  std::vector<fs::path> exceptions;
  for (const fs::path& path : access.readable) {
    if (is_hidden(path)) {
      exceptions.push_back(path);
    } else if (!is_visible(path) || !path.string().starts_with("/usr/")) {
      visible.push_back(path);
    }
  }
  for (const fs::path& path : visible) add({"--ro-bind-try", path, path});
  for (const fs::path& path : hidden_) {
    if (fs::is_directory(path) && is_visible(path)) add({"--tmpfs", path});
  }
  for (const fs::path& path : exceptions) add({"--ro-bind-try", path, path});
  for (const fs::path& path : access.writable) add({"--bind", path, path});
  if (access.gpu) {
    for (const fs::path& node : gpu_nodes()) add({"--dev-bind", node, node});
  }
  add({"--chdir", command.folder, "--"});

  command.arguments.insert(command.arguments.begin(), line.begin(), line.end());
  return command;
}

}  // namespace clinic
