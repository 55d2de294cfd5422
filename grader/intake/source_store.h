#pragma once

#include <string>

#include "support/files.h"
#include "support/hash.h"

namespace clinic {

/// Kernel files in a folder, each once, by its SHA-256.
class SourceStore {
 public:
  explicit SourceStore(fs::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] fs::path file(const std::string& hash) const { return folder_ / (hash + ".cu"); }

  /// Returns the hash. A copy that has been damaged is mended.
  // NOLINTNEXTLINE(readability-make-member-function-const): it changes the store.
  std::string put(const std::string& text, bool durable = false) {
    std::string hash = sha256(text);
    if (!fs::exists(file(hash)) || read_file(file(hash)) != text)
      write_file(file(hash), text, durable);
    return hash;
  }

  [[nodiscard]] std::string get(const std::string& hash) const {
    std::string text = read_file(file(hash));
    if (sha256(text) == hash) return text;
    throw std::runtime_error(
        file(hash).string() +
        " is not as it was handed in. Grade the download again to restore it.");
  }

 private:
  fs::path folder_;
};

}  // namespace clinic
