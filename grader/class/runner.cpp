#include "class/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <mutex>
#include <span>

#include "check/batch.h"
#include "score/verdict.h"
#include "support/clock.h"
#include "support/parallel.h"

namespace clinic {
namespace {

constexpr int kRetriesAlone = 2;

struct Task {
  Job job;
  const Lesson* lesson;
  JobState state;
  std::string source;
};

bool is_right(const Result& result) {
  return result.status == Status::passed || result.status == Status::too_slow;
}

std::string time_left(double seconds) {
  if (seconds < 55) return fmt::format("{:.0f} s", 5 * std::ceil(seconds / 5));
  return fmt::format("{:.0f} min", seconds / 60);
}

class ClassRun {
 public:
  ClassRun(std::vector<Task> tasks, std::vector<Station> stations, const Records& records,
           const Waivers& waivers, std::function<void(const std::string&)> on_progress)
      : tasks_(std::move(tasks)),
        stations_(std::move(stations)),
        breakdowns_(stations_.size()),
        records_(&records),
        waivers_(waivers),
        on_progress_(std::move(on_progress)) {}

  std::vector<std::string> run() {
    const auto is_untried = [](const Task& task) {
      return !task.state.last || !is_graded(task.state.last->result.status);
    };
    compile(those_that(is_untried));
    share_out(those_that(is_untried), false);
    for (int retry = 0; retry < kRetriesAlone; ++retry) {
      share_out(those_that([](const Task& task) { return !task.state.is_settled(); }), true);
    }
    std::erase(breakdowns_, "");
    return breakdowns_;
  }

 private:
  std::vector<Task*> those_that(const std::function<bool(const Task&)>& wanted) {
    std::vector<Task*> chosen;
    for (Task& task : tasks_) {
      if (wanted(task)) chosen.push_back(&task);
    }
    return chosen;
  }

  void begin_phase(const char* verb, std::size_t count) {
    verb_ = verb;
    phase_size_ = count;
    phase_done_ = 0;
    phase_watch_ = {};
  }

  void count_one() {
    const std::scoped_lock lock(progress_mutex_);
    const auto left = static_cast<double>(phase_size_ - ++phase_done_);
    on_progress_(
        fmt::format("{} {} of {}, about {} left", verb_, phase_done_, phase_size_,
                    time_left(left * phase_watch_.seconds() / static_cast<double>(phase_done_))));
  }

  /// Under the lesson's own file name, since classmates with the same source share the result.
  static Result check_task(const Station& station, const Task& task, const CheckOptions& options) {
    return check(station, *task.lesson, {task.lesson->file_name(), task.source}, options);
  }

  void record(Task& task, Result result, bool alone) {
    if (const auto objection = waivers_.objection_to(result)) {
      result.fail({Status::grader_error, *objection});
      result.speedup = result.target = std::nullopt;
    }
    const bool doubted = !alone && neighbours_could_cause(result, task.source);
    task.state.last =
        Sitting{task.state.round, alone, doubted, std::time(nullptr), std::move(result)};
    records_->add(task.job, *task.state.last);
  }

  /// Fills the cache, before any timing that busy cores could disturb.
  void compile(std::vector<Task*> tasks) {
    // The slow ones go first, so that the other cores are not left waiting for them at the end.
    std::ranges::partition(
        tasks, [](const Task* task) { return source_for(*task->lesson, task->source).is_heavy(); });
    begin_phase("compiled", tasks.size());
    parallel_for(tasks.size(), [&](std::size_t i) {
      Result result = check_task(stations_.front(), *tasks[i], {.last_stage = Stage::compiling});
      if (result.status == Status::compile_error) record(*tasks[i], std::move(result), false);
      count_one();
    });
  }

  /// Each sound GPU takes the next wave, until none is left.
  void share_out(const std::vector<Task*>& tasks, bool alone) {
    begin_phase(alone ? "tried again" : "graded", tasks.size());
    const std::size_t share = (tasks.size() + stations_.size() - 1) / stations_.size();
    std::atomic<std::size_t> next = 0;
    const auto take_waves = [&](std::size_t gpu) {
      const std::size_t cores = usable_cores() / stations_.size();
      const std::size_t wave = alone ? 1 : wave_size(stations_[gpu], std::min(cores, share));
      for (std::size_t first = 0;
           breakdowns_[gpu].empty() && (first = next.fetch_add(wave)) < tasks.size();) {
        grade_wave(gpu, std::span(tasks).subspan(first, std::min(wave, tasks.size() - first)),
                   alone);
      }
    };
    parallel_for(stations_.size(), take_waves, stations_.size());
  }

  /// A wave is tested together and then timed one by one. Its failures are recorded only once the
  /// card is known to be sound.
  void grade_wave(std::size_t gpu, std::span<Task* const> wave, bool alone) {
    std::vector<Result> results(wave.size());
    const auto grade_one = [&](std::size_t i) {
      CheckOptions options{.hurried = !alone};
      const std::optional<Sitting>& last = wave[i]->state.last;
      if (last && last->doubted) options.seed = last->result.provenance.seed;
      results[i] = check_task(stations_[gpu], *wave[i], options);
      if (is_right(results[i])) record(*wave[i], results[i], alone);
      count_one();
    };
    parallel_for(wave.size(), grade_one, wave.size());

    const bool has_crashed = std::ranges::any_of(results, [](const Result& result) {
      return result.status == Status::runtime_error || result.status == Status::timeout ||
             result.status == Status::grader_error;
    });
    if (has_crashed) breakdowns_[gpu] = breakdown_of(stations_[gpu]);
    for (std::size_t i = 0; i < wave.size(); ++i) {
      if (is_right(results[i])) continue;
      if (!breakdowns_[gpu].empty()) results[i].fail({Status::grader_error, breakdowns_[gpu]});
      record(*wave[i], results[i], alone);
    }
  }

  /// Empty if the card still runs the starter that the preflight ran.
  [[nodiscard]] std::string breakdown_of(const Station& station) const {
    const Lesson& lesson = *tasks_.front().lesson;
    const auto probe = [&] {
      return check(station, lesson, Submission::from_file(lesson.baseline()),
                   {.last_stage = Stage::testing});
    };
    if (probe().status == Status::not_timed) return {};
    const Result again = probe();
    if (again.status == Status::not_timed) return {};
    return fmt::format("GPU {} stopped working, and was not used again. {}",
                       station.device.value_or(station.card->name), again.message);
  }

  std::vector<Task> tasks_;
  std::vector<Station> stations_;
  std::vector<std::string> breakdowns_;  ///< For each station; empty while it works.
  const Records* records_;
  Waivers waivers_;

  std::function<void(const std::string&)> on_progress_;
  std::mutex progress_mutex_;
  const char* verb_ = "";
  std::size_t phase_size_ = 0;
  std::size_t phase_done_ = 0;
  Stopwatch phase_watch_;
};

}  // namespace

bool neighbours_could_cause(const Result& result, const std::string& source) {
  const auto holds_any = [](const std::string& text, std::initializer_list<const char*> parts) {
    return std::ranges::any_of(
        parts, [&](const char* part) { return text.find(part) != std::string::npos; });
  };
  if (!is_graded(result.status)) return false;
  if (result.status == Status::timeout || result.status == Status::rule_broken) return true;
  if (is_right(result)) return result.timing && result.timing->stolen_share > kSufficientPrecision;
  if (holds_any(result.message, {"out of memory", "bad_alloc", "than its limit", "time limit",
                                 "Killed", "No space left"}))
    return true;
  // Code that allocates may have swallowed the error, and failed in any way after it.
  return result.status != Status::compile_error && holds_any(source, {"cudaMalloc", "thrust::"});
}

std::vector<std::string> grade_jobs(const Installation& installation, const Course& course,
                                    const Records& records, const std::vector<Job>& jobs,
                                    const Waivers& waivers,
                                    const std::function<void(const std::string&)>& on_progress) {
  std::map<const Lesson*, std::string> hashes;
  std::vector<Task> tasks;
  for (const Job& job : jobs) {
    const Lesson& lesson = course.find(job.lesson);
    if (!hashes.contains(&lesson)) hashes[&lesson] = lesson.hash();
    JobState state = records.state(job, hashes[&lesson]);
    if (!state.is_settled())
      tasks.push_back({job, &lesson, std::move(state), records.sources().get(job.source_hash)});
  }
  if (tasks.empty()) return {};

  on_progress("checking this machine");
  const Station first = station_for_class(installation, course, records, waivers);
  std::vector<Station> stations = preflight(first, *tasks.front().lesson, records, waivers);
  // A lesson that cannot be graded stops the run now, and not after a class's worth of retries.
  const std::vector<std::pair<const Lesson*, std::string>> lessons(hashes.begin(), hashes.end());
  parallel_for(lessons.size(), [&](std::size_t i) {
    const Lesson& lesson = *lessons[i].first;
    std::ignore = installation.judge_for(lesson);
    for (const fs::path& file : {lesson.baseline(), lesson.plain_cure(), lesson.reference()}) {
      if (fs::exists(file)) trusted_module(first, lesson, file);
    }
  });
  return ClassRun(std::move(tasks), std::move(stations), records, waivers, on_progress).run();
}

}  // namespace clinic
