#pragma once

#include "host/installation.h"
#include "profile/ncu_output.h"
#include "support/text.h"

namespace clinic {

/// Real output of Nsight Compute, which the build unpacks from explain/collect/fixtures.
/// @param kernel "starter" or "reference"
inline NcuPages recorded_pages(const std::string& lesson, const std::string& kernel) {
  const std::string stem =
      Installation::of_this_program().prefix / "fixtures" / (lesson + "." + kernel);
  NcuPages pages{read_file(stem + ".raw.csv"), read_file(stem + ".source.csv")};
  const auto next = [&] {
    return stem + ".source-" + std::to_string(pages.other_sources.size()) + ".csv";
  };
  while (fs::exists(next())) pages.other_sources.push_back(read_file(next()));
  return pages;
}

/// Writes a stand-in for Nsight Compute below this folder, and returns its path.
/// @param behaviour "working" or "forbidden"
/// @param pages what it prints of any report
inline fs::path write_mock_ncu(const fs::path& tools, const char* behaviour,
                               const NcuPages& pages) {
  // The form with no source lacks the first two columns.
  std::string sass = R"("Kernel Name",")" + RawPage(pages.raw).launches().front().symbol + "\"\n";
  for (const std::string& line : lines_of(pages.source)) {
    if (line.starts_with(R"("Line No")") || line.starts_with(R"("",)"))
      sass += line.substr(line.find(',', line.find(',') + 1) + 1) + "\n";
  }
  const fs::path folder = tools / "bin";
  write_file(folder / "raw.csv", pages.raw);
  write_file(folder / "source.csv", pages.source);
  write_file(folder / "sass.csv", sass);
  write_file(folder / behaviour, read_file("grader/testing/mock-ncu"));
  fs::permissions(folder / behaviour, fs::perms::owner_all);
  return folder / behaviour;
}

}  // namespace clinic
