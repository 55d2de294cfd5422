#include "compile/module_cache.h"

#include <mutex>

#include "support/file_lock.h"
#include "support/hash.h"

namespace clinic {
namespace {

std::string checksum_of(const std::string& key, const ModuleFiles& files) {
  return sha256_of_parts({key, files.image, files.ptx, files.warnings});
}

std::optional<CachedModule> read_entry(const fs::path& folder, const std::string& key) {
  const fs::path entry = folder / key;
  // Reading a pipe or a device might never end.
  const auto read = [&](const char* name) {
    return fs::is_regular_file(entry / name) ? read_file(entry / name) : "";
  };
  try {
    ModuleFiles files{read("module.so"), read("module.ptx"), read("warnings.txt")};
    if (read("checksum") != checksum_of(key, files)) return std::nullopt;
    return CachedModule{entry / "module.so", std::move(files)};
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

void remove_entry(const fs::path& entry) {
  std::error_code ignored;
  if (!fs::is_symlink(entry, ignored))
    fs::permissions(entry, fs::perms::owner_all, fs::perm_options::add, ignored);
  fs::remove_all(entry, ignored);
}

CachedModule write_entry(const fs::path& folder, const std::string& key, const ModuleFiles& files) {
  fs::create_directories(folder);
  // Two compiles of one source need not give the same bytes, so the first to be stored stays.
  const FileLock lock(folder / ".lock", FileLock::Mode::exclusive);
  if (auto stored = read_entry(folder, key)) return std::move(*stored);

  const fs::path entry = folder / key;
  remove_entry(entry);
  try {
    write_file(entry / "module.so", files.image);
    write_file(entry / "module.ptx", files.ptx);
    write_file(entry / "warnings.txt", files.warnings);
    write_file(entry / "checksum", checksum_of(key, files));
  } catch (const std::system_error&) {
    remove_entry(entry);
    throw;
  }
  return {entry / "module.so", files};
}

/// Takes the place of a cache that cannot be written. It is made only when one is met.
class SpareFolder {
 public:
  static SpareFolder& of_this_process() {
    static SpareFolder spare;
    return spare;
  }

  std::optional<fs::path> path_if_made() {
    const std::scoped_lock lock(mutex_);
    return folder_ ? std::optional(folder_->path()) : std::nullopt;
  }

  fs::path make() {
    const std::scoped_lock lock(mutex_);
    if (!folder_) folder_.emplace();
    return folder_->path();
  }

 private:
  std::mutex mutex_;
  std::optional<ScratchFolder> folder_;
};

}  // namespace

std::optional<CachedModule> ModuleCache::find(const std::string& key) const {
  if (auto found = read_entry(folder_, key)) return found;
  const auto spare = SpareFolder::of_this_process().path_if_made();
  return spare ? read_entry(*spare / sha256(folder_.string()), key) : std::nullopt;
}

CachedModule ModuleCache::store(const std::string& key, const ModuleFiles& files) const {
  try {
    return write_entry(folder_, key, files);
  } catch (const std::system_error&) {
    return write_entry(SpareFolder::of_this_process().make() / sha256(folder_.string()), key,
                       files);
  }
}

}  // namespace clinic
