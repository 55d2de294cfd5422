#include "check/gpu_session.h"

#include <future>

#include "host/gpu_lock.h"
#include "support/parallel.h"

namespace clinic {

GpuSession::GpuSession(const GradingHost& host, const CompiledLesson& lesson, CasesJob job,
                       SharedCard* shared)
    : host_(&host),
      lesson_(&lesson),
      job_(std::move(job)),
      shared_(shared),
      scarce_memory_(shared != nullptr && shared->scarce_memory ? &*shared->scarce_memory
                                                                : nullptr) {}

GpuSession::~GpuSession() {
  try {
    const FileLock lock = lock_gpu(job_.card, FileLock::Mode::shared);
    const auto ended = std::async(std::launch::async, [this] { end_timed_workers(); });
    sanitizers_.clear();
    ended.wait();
  } catch (const std::exception&) {
    return;  // They end all the same.
  }
}

void GpuSession::end_timed_workers() {
  const auto ended = std::async(std::launch::async, [this] { own_baseline_.reset(); });
  judge_.reset();
  ended.wait();
}

void GpuSession::start() {
  if (!judge_) judge_.emplace(host_->installation, job_);
}

void GpuSession::start_sanitizers(bool every_sanitizer) {
  const std::size_t wanted = every_sanitizer ? 3 : 1;
  while (host_->toolkit.sanitizer && sanitizers_.size() < wanted)
    sanitizers_.emplace_back(static_cast<SanitizerTool>(sanitizers_.size()), *host_, *lesson_, job_,
                             scarce_memory_);
}

void GpuSession::open(bool every_sanitizer) {
  start();
  if (!own_baseline_ && (shared_ == nullptr || lesson_->uses_heap() || job_.end_to_end))
    own_baseline_.emplace(*host_, lesson_->lesson,
                          shared_ != nullptr ? &shared_->baseline : nullptr);
  if (scarce_memory_ != nullptr) return;
  start_sanitizers(every_sanitizer);
  judge_->open();
  while (!every_sanitizer && sanitizers_.size() > 1) sanitizers_.pop_back();
  for (SanitizerRun& each : sanitizers_) each.judge().open();
  if (own_baseline_) own_baseline_->open();
  judge_->await_open();
  for (SanitizerRun& each : sanitizers_) each.judge().await_open();
}

CasesReport GpuSession::run_judge(const CasesJob& job, const fs::path& module) {
  return CardMemory::run_cases(scarce_memory_, *judge_, job, {lesson_->tests.get(), module});
}

CasesReport GpuSession::run_cases(const fs::path& module) {
  if (std::exchange(has_run_cases_, true)) judge_.emplace(host_->installation, job_);
  return run_judge(job_, module);
}

bool GpuSession::end_idle_workers() {
  if (shared_ != nullptr) return false;
  sanitizers_.clear();
  if (own_baseline_) own_baseline_->close();
  return true;
}

void GpuSession::expect_baseline_to_run() {
  const CasesJob control = job_for(*host_, *lesson_->lesson, CasesMode::control, job_.seed);
  judge_.emplace(host_->installation, control);
  if (const auto failure = run_judge(control, lesson_->kernels.at(Timing::kBaseline).get()).failure)
    throw std::runtime_error("The lesson's own baseline does not run on this machine: " +
                             failure->message);
}

std::optional<std::string> GpuSession::locate_fault(const fs::path& module, const Source& source) {
  start_sanitizers(false);
  return sanitizers_.empty() ? std::nullopt : sanitizers_.front().locate_fault(module, source);
}

std::vector<SanitizerVerdict> GpuSession::sanitize(const fs::path& module, const Source& source,
                                                   bool every_sanitizer) {
  start_sanitizers(every_sanitizer);
  if (sanitizers_.empty()) return {{.problem = "compute-sanitizer is not installed"}};
  std::vector<std::optional<SanitizerVerdict>> evident(sanitizers_.size());
  parallel_for(
      evident.size(),
      [&](std::size_t i) { evident[i] = sanitizers_[i].verdict_on(module, source); },
      evident.size());
  std::vector<SanitizerVerdict> verdicts(evident.size());
  for (std::size_t i = 0; i < evident.size(); ++i) {
    const std::optional<SanitizerVerdict>& verdict = evident[i];
    verdicts[i] = verdict ? *verdict : sanitizers_[i].verdict_alone_on(module, source);
  }
  sanitizers_.clear();
  return verdicts;
}

void GpuSession::prepare_timing() {
  if (scarce_memory_ == nullptr || std::exchange(has_prepared_timing_, true)) return;
  CasesJob job = job_;
  job.mode = CasesMode::loaded;
  job.drop_stacks = false;
  judge_.emplace(host_->installation, job);
  if (own_baseline_) own_baseline_->start();
}

TimingReport GpuSession::time(const fs::path& module, const Scoring& scoring) {
  BaselineWorker& baseline = own_baseline_ ? *own_baseline_ : shared_->baseline;
  if (scarce_memory_ == nullptr) return baseline.time(*judge_, *lesson_, scoring);

  prepare_timing();
  if (own_baseline_) shared_->baseline.close();
  judge_->start_cases({lesson_->tests.get(), module});
  baseline.open();
  TimingReport report{judge_->cases_report().failure, {}};
  if (!report.failure) report = baseline.time(*judge_, *lesson_, scoring);
  end_timed_workers();
  return report;
}

}  // namespace clinic
