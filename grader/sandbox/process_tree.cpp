#include "sandbox/process_tree.h"

#include <unistd.h>

#include <csignal>
#include <sstream>
#include <thread>
#include <vector>

#include "support/clock.h"
#include "support/files.h"

namespace clinic {
namespace {

constexpr double kLongestTeardownSeconds = 10;

fs::path folder_of(pid_t process) { return fs::path("/proc") / std::to_string(process); }

/// Empty for a process that has just gone, which may happen at any moment.
std::istringstream read_proc(const fs::path& path) {
  try {
    return std::istringstream(read_file(path));
  } catch (const std::system_error&) {
    return {};
  }
}

std::vector<fs::path> threads_of(pid_t process) {
  std::vector<fs::path> threads;
  std::error_code gone;
  for (fs::directory_iterator thread(folder_of(process) / "task", gone);
       thread != fs::directory_iterator(); thread.increment(gone)) {
    threads.push_back(thread->path());
  }
  return threads;
}

std::vector<pid_t> tree_of(pid_t root) {
  std::vector<pid_t> tree{root};
  for (std::size_t i = 0; i < tree.size(); ++i) {
    for (const fs::path& thread : threads_of(tree[i])) {
      auto children = read_proc(thread / "children");
      for (pid_t child = 0; children >> child;) tree.push_back(child);
    }
  }
  return tree;
}

/// A zombie holds nothing, unless other threads of its process are still on their way out.
bool is_gone(pid_t process) {
  const std::string stat = read_proc(folder_of(process) / "stat").str();
  if (stat.empty()) return true;
  return stat.compare(stat.rfind(')'), 3, ") Z") == 0 && threads_of(process).size() <= 1;
}

}  // namespace

TreeUsage measure_tree(pid_t root) {
  TreeUsage usage;
  for (const pid_t process : tree_of(root)) {
    std::size_t virtual_pages = 0;
    std::size_t resident_pages = 0;
    read_proc(folder_of(process) / "statm") >> virtual_pages >> resident_pages;
    usage.resident_bytes += resident_pages * static_cast<std::size_t>(::getpagesize());
    usage.tasks += threads_of(process).size();
  }
  return usage;
}

void kill_tree(pid_t root) {
  const std::vector<pid_t> tree = tree_of(root);
  ::kill(-root, SIGKILL);
  for (const pid_t process : tree) ::kill(process, SIGKILL);
  const Stopwatch watch;
  for (const pid_t process : tree) {
    while (!is_gone(process) && watch.seconds() < kLongestTeardownSeconds) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
}

}  // namespace clinic
