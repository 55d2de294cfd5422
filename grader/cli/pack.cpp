#include <fmt/format.h>

#include "cli/commands.h"
#include "compile/compiler.h"
#include "course/progress.h"
#include "intake/archive.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/stored.h"
#include "support/text.h"

namespace clinic {

Exit pack_command(const Context& context, const std::vector<std::string>& lessons,
                  const std::string& file) {
  // A slip such as `--out coalescing.cu` must not cost anyone their kernel.
  if (lower_case(fs::path(file).extension()) != ".zip" || fs::is_directory(file)) {
    throw InputError(fmt::format("--out {}: name a file that ends in .zip.", file));
  }
  const Progress progress(context.course);
  std::map<std::string, std::string> files;
  Json packed = Json::array();
  std::string listing;
  for (const Lesson* lesson : context.select(lessons)) {
    const std::string status = progress.standing(*lesson).status;
    if (!fs::is_regular_file(lesson->learner_file())) {
      listing += fmt::format("  {:24} missing, and not packed\n", lesson->id);
      continue;
    }
    const std::string text = read_file(lesson->learner_file(), Source::kLongestBytes + 1);
    if (text.size() > Source::kLongestBytes) {
      throw InputError(shown_path(lesson->learner_file()) +
                       " is larger than 1 MiB, the limit for a kernel file.");
    }
    files[fmt::format("lessons/{}/{}", lesson->id, lesson->file_name())] = text;
    packed.push_back({{"lesson", lesson->id}, {"source_hash", sha256(text)}, {"status", status}});
    listing += fmt::format("  {:24} {}\n", lesson->id, replace_all(status, "_", " "));
  }
  if (packed.empty()) throw InputError("There is no kernel file to pack.");
  files["kernel-clinic.json"] =
      stored_text({{"grader_version", grader_version()}, {"kernels", packed}});
  write_file(file, zip_of(files), /*durable=*/true);

  if (context.json) {
    fmt::print("{}\n", dump({{"schema", 1}, {"file", file}, {"kernels", packed}}, 2));
  } else {
    fmt::print("{}\nHand in {} as it is.\n", listing, printable(file));
  }
  return Exit::done;
}

}  // namespace clinic
