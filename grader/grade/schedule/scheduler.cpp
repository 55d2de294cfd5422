#include "schedule/scheduler.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "result/verdict.h"
#include "schedule/batches.h"
#include "schedule/progress.h"
#include "schedule/ready_queue.h"
#include "support/parallel.h"

namespace clinic {
namespace {

constexpr int kTriesAlone = 2;
/// Beside other jobs a slow case is given up early, since a timeout is tried again alone.
constexpr double kCaseSecondsInABatch = 2;
constexpr std::size_t kBatchesCompiledAhead = 3;
/// For a judge, two workers, and the check of a whole output.
constexpr std::size_t kCoresATiming = 8;
/// Of the next batch's jobs. More would crowd the timing's own processes.
constexpr std::size_t kMostStartsATiming = 3;

/// The smaller of a GPU's share of the cores and its share of the jobs.
std::size_t largest_batch(std::size_t gpus, std::size_t jobs) {
  return std::max<std::size_t>(1, std::min(usable_cores() / gpus, (jobs + gpus - 1) / gpus));
}

bool may_be_the_machines_fault(const Result& result) {
  return result.status == Status::grader_error && result.cause != Cause::broken_lesson;
}

bool has_crashed(const Result& result) {
  return result.status == Status::runtime_error || result.status == Status::timeout ||
         may_be_the_machines_fault(result);
}

class Scheduler {
 public:
  Scheduler(const std::vector<GradingHost>& hosts, const JobListeners& listeners)
      : hosts_(&hosts),
        listeners_(&listeners),
        breakdowns_(hosts.size()),
        last_right_(hosts.size()) {}

  void grade_in_batches(const std::vector<GradingJob*>& jobs) {
    const std::size_t gpus = hosts_->size();
    const std::size_t cores = usable_cores();
    const std::size_t size = largest_batch(gpus, jobs.size());
    begin_phase({"graded", jobs.size(), gpus * size});
    ReadyQueue queue(
        jobs, {.waiting = std::max(cores, kBatchesCompiledAhead * gpus * size), .cores = cores});
    std::atomic<std::size_t> serving = gpus;
    parallel_for(
        gpus + cores,
        [&](std::size_t thread) {
          try {
            if (thread >= gpus) return compile_jobs(queue);
            serve_gpu(thread, size, queue);
            if (--serving == 0) queue.stop();
          } catch (...) {
            queue.stop();
            throw;
          }
        },
        gpus + cores);
  }

  void grade_alone(const std::vector<GradingJob*>& jobs) {
    begin_phase({"tried again", jobs.size(), hosts_->size()});
    std::atomic<std::size_t> next = 0;
    parallel_for(
        hosts_->size(),
        [&](std::size_t gpu) {
          for (std::size_t i = 0; breakdowns_[gpu].empty() && (i = next++) < jobs.size();) {
            GradingJob& job = *jobs[i];
            job.result = check((*hosts_)[gpu], *job.lesson, job.submission, job.options);
            job.alone = true;
            job.doubted = false;
            report_after_probe(gpu, {&job}, has_crashed(job.result));
          }
        },
        hosts_->size());
  }

  [[nodiscard]] std::vector<std::string> breakdowns() const {
    std::vector<std::string> found = breakdowns_;
    std::erase(found, "");
    return found;
  }

 private:
  void begin_phase(PhaseProgress phase) {
    phase_ = std::move(phase);
    phase_watch_ = {};
  }

  void report(GradingJob& job) {
    const std::scoped_lock lock(reporting_);
    listeners_->on_result(job);
    ++phase_.done;
    listeners_->on_progress(phase_.describe(phase_watch_.seconds()));
  }

  const CompiledLesson& compiled_lesson(const GradingJob& job) {
    const std::scoped_lock lock(lessons_mutex_);
    const GradingHost& host = hosts_->front();
    const bool uses_gpu = job.options.uses_gpu(host);
    return lessons_
        .try_emplace({job.lesson, job.lesson->hash(), uses_gpu}, host, *job.lesson, uses_gpu)
        .first->second;
  }

  void compile_jobs(ReadyQueue& queue) {
    while (GradingJob* job = queue.begin_compiling()) {
      CheckOptions options = job->options;
      options.case_seconds = kCaseSecondsInABatch;
      const CompiledLesson& lesson = compiled_lesson(*job);
      ActiveJob active{
          job, std::make_unique<Grading>(hosts_->front(), lesson, job->submission, options)};
      if (!active.grading->compile() || !active.grading->await_second_opinion()) {
        active.take_result();
        report(*job);
        active.grading.reset();
      }
      for (const auto& [name, module] : lesson.kernels) module.wait();
      queue.end_compiling(std::move(active));
    }
  }

  /// A batch is tested together, and then timed one by one.
  void serve_gpu(std::size_t gpu, std::size_t largest, ReadyQueue& queue) {
    std::vector<ActiveJob> first = queue.take(1);
    if (first.empty()) return;
    Batches batches((*hosts_)[gpu], largest);
    batches.add(std::move(first));
    while (breakdowns_[gpu].empty()) {
      if (batches.room() > 0) batches.add(queue.take(batches.room()));
      if (batches.is_empty()) break;
      std::vector<GradingJob*> failed = batches.test();
      const bool is_suspect = time_batch(gpu, batches, queue, failed);
      batches.leave_card(is_suspect);
      report_after_probe(gpu, failed, is_suspect);
    }
  }

  /// Reports the jobs that are right, and adds the others to `failed`.
  /// @return whether a crash may have been the card's, since it has timed no right kernel after it
  bool time_batch(std::size_t gpu, Batches& batches, ReadyQueue& queue,
                  std::vector<GradingJob*>& failed) {
    bool is_suspect =
        std::ranges::any_of(failed, [](const GradingJob* job) { return has_crashed(job->result); });
    if (batches.to_time() == 0) return is_suspect;
    const bool is_host_idle = batches.needs_idle_host();
    const std::size_t cores = is_host_idle ? usable_cores() : kCoresATiming;
    queue.reserve(cores);
    for (std::size_t i = 0; i < batches.to_time(); ++i) {
      ActiveJob& active = batches.time(i);
      active.take_result();
      GradingJob& job = *active.job;
      is_suspect = !job.result.is_right() && (is_suspect || has_crashed(job.result));
      if (job.result.is_right()) {
        last_right_[gpu] = job.lesson;
        report(job);
      } else {
        active.grading.reset();  // It may have left work running.
        failed.push_back(&job);
      }
      // A worker's process takes longer to start than its context, and needs no GPU lock.
      const std::size_t turns = batches.to_time() - i;
      if (!is_host_idle && !is_suspect)
        batches.add(queue.take_if_ready(
            std::min(kMostStartsATiming, (batches.room() + turns - 1) / turns)));
    }
    queue.release(cores);
    return is_suspect;
  }

  /// A suspect card is tried with a starter. If that fails twice, nothing that failed on it counts.
  void report_after_probe(std::size_t gpu, const std::vector<GradingJob*>& jobs, bool is_suspect) {
    const GradingHost& host = (*hosts_)[gpu];
    if (is_suspect && host.card) {
      const Lesson& lesson =
          *(last_right_[gpu] != nullptr ? last_right_[gpu] : jobs.front()->lesson);
      const auto probe = [&] {
        return check(host, lesson, Submission::from_file(lesson.baseline()), {.timed = false});
      };
      Result result = probe();
      if (!result.is_right()) result = probe();
      if (!result.is_right() && result.cause != Cause::broken_lesson) {
        breakdowns_[gpu] = fmt::format("GPU {} stopped working, and was not used again. {}",
                                       host.device.value_or(host.card->name), result.message);
      }
    }
    for (GradingJob* job : jobs) {
      if (!breakdowns_[gpu].empty()) {
        job->result.fail({Status::grader_error, breakdowns_[gpu]});
        job->doubted = false;
      }
      report(*job);
    }
  }

  const std::vector<GradingHost>* hosts_;
  const JobListeners* listeners_;
  std::vector<std::string> breakdowns_;    ///< For each GPU; empty while it works.
  std::vector<const Lesson*> last_right_;  ///< For each GPU, a lesson that has worked on it.
  std::mutex lessons_mutex_;
  /// By hash too, since a lesson may be edited during a run.
  std::map<std::tuple<const Lesson*, std::string, bool>, CompiledLesson> lessons_;
  std::mutex reporting_;
  PhaseProgress phase_;
  Stopwatch phase_watch_;
};

}  // namespace

bool needs_another_try(const GradingJob* job) {
  return job->doubted || job->result.status == Status::inconclusive ||
         may_be_the_machines_fault(job->result);
}

bool neighbours_could_cause(const Result& result, bool allocates) {
  if (!is_graded(result.status) || result.simulated) return false;
  if (result.status == Status::timeout || result.status == Status::rule_broken) return true;
  if (result.is_right()) return result.timing && result.timing->stolen_share > kSufficientPrecision;
  // Code that allocates may have ignored the error, and failed in any way after it.
  return may_be_lack_of_memory(result.cause) || allocates;
}

std::vector<std::string> run_jobs(const std::vector<GradingHost>& hosts,
                                  const std::vector<GradingJob*>& jobs,
                                  const JobListeners& listeners) {
  Scheduler scheduler(hosts, listeners);
  std::vector<GradingJob*> fresh = jobs;
  std::erase_if(fresh, [](const GradingJob* job) { return job->doubted; });
  for (GradingJob* job : jobs) {
    job->result = blank_result(*job->lesson, job->submission, job->options.seed);
    job->result.fail({Status::grader_error, "It was not graded, because the GPU stopped working."});
  }
  scheduler.grade_in_batches(fresh);
  for (int attempt = 0; attempt < kTriesAlone; ++attempt) {
    std::vector<GradingJob*> again;
    std::ranges::copy_if(jobs, std::back_inserter(again), needs_another_try);
    scheduler.grade_alone(again);
  }
  return scheduler.breakdowns();
}

}  // namespace clinic
