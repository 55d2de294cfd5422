#include "course/calibration.h"

#include <algorithm>
#include <cctype>

#include "support/stored.h"
#include "support/text.h"

namespace clinic {

CLINIC_JSON(Calibration, problem_hash, speedups)

namespace {

struct CalibrationFile {
  std::string gpu;
  std::map<std::string, Calibration> lessons;
};
CLINIC_JSON(CalibrationFile, gpu, lessons)

fs::path calibration_file(const Lesson& lesson, const std::string& gpu) {
  std::string name = lower_case(gpu);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return lesson.course_root / "calibration" / (name + ".json");
}

CalibrationFile calibrations_in(const fs::path& file) {
  return fs::exists(file) ? read_stored<CalibrationFile>(file) : CalibrationFile{};
}

}  // namespace

Calibration Calibration::of(const Lesson& lesson, const Timing& timing) {
  Calibration calibration{lesson.problem_hash(), {}};
  for (const auto& [name, peer] : timing.peers) {
    calibration.speedups[name] = timing.baseline.seconds / peer.seconds;
  }
  return calibration;
}

std::optional<Calibration> Calibration::find(const Lesson& lesson, const std::string& gpu) {
  const fs::path file = calibration_file(lesson, gpu);
  Calibration found = calibrations_in(file).lessons[lesson.id];
  if (found.problem_hash != lesson.problem_hash()) return std::nullopt;
  for (const auto& [name, speedup] : found.speedups) {
    if (speedup <= 0) throw InputError(file.string() + " is damaged: a speedup is not above 0.");
  }
  return found;
}

fs::path Calibration::save(const Lesson& lesson, const std::string& gpu) const {
  fs::path file = calibration_file(lesson, gpu);
  CalibrationFile all = calibrations_in(file);
  all.gpu = gpu;
  all.lessons[lesson.id] = *this;
  write_stored(file, all);
  return file;
}

void Calibration::complete(Timing& timing) const {
  for (const auto& [name, speedup] : speedups) {
    timing.peers.try_emplace(name, Measurement{timing.baseline.seconds / speedup, 0, 0});
  }
}

}  // namespace clinic
