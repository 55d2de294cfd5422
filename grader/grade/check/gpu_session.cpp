#include "check/gpu_session.h"

#include <future>

#include "host/gpu_lock.h"
#include "support/parallel.h"

namespace clinic {

GpuSession::GpuSession(const GradingHost& host, const CompiledLesson& lesson, CasesJob job,
                       BaselineWorker* shared)
    : host_(&host), lesson_(&lesson), job_(std::move(job)), shared_(shared) {}

GpuSession::~GpuSession() {
  try {
    const FileLock lock = lock_gpu(job_.card, FileLock::Mode::shared);
    const auto judge_ended = std::async(std::launch::async, [this] { judge_.reset(); });
    const auto baseline_ended = std::async(std::launch::async, [this] { own_baseline_.reset(); });
    sanitizers_.clear();
    judge_ended.wait();
    baseline_ended.wait();
  } catch (const std::exception&) {
    return;  // They end all the same.
  }
}

void GpuSession::start(bool every_sanitizer) {
  if (!judge_) judge_.emplace(host_->installation, job_);
  const std::size_t wanted = every_sanitizer ? 3 : 1;
  while (host_->toolkit.sanitizer && sanitizers_.size() < wanted)
    sanitizers_.emplace_back(static_cast<SanitizerTool>(sanitizers_.size()), *host_, *lesson_,
                             job_);
}

void GpuSession::open(bool every_sanitizer) {
  start(every_sanitizer);
  judge_->open();
  while (!every_sanitizer && sanitizers_.size() > 1) sanitizers_.pop_back();
  for (SanitizerRun& each : sanitizers_) each.judge().open();
  if (!own_baseline_ && (shared_ == nullptr || lesson_->uses_heap() || job_.end_to_end))
    own_baseline_.emplace(*host_, lesson_->lesson, shared_);
  if (own_baseline_) own_baseline_->open();
  judge_->await_open();
  for (SanitizerRun& each : sanitizers_) each.judge().await_open();
}

CasesReport GpuSession::run_cases(const fs::path& module) {
  if (std::exchange(has_run_cases_, true)) judge_.emplace(host_->installation, job_);
  return judge_->run_cases({lesson_->tests.get(), module});
}

void GpuSession::expect_baseline_to_run() {
  const CasesJob control = job_for(*host_, *lesson_->lesson, CasesMode::control, job_.seed);
  const Programs programs{lesson_->tests.get(), lesson_->kernels.at(Timing::kBaseline).get()};
  if (const auto failure = judge_.emplace(host_->installation, control).run_cases(programs).failure)
    throw std::runtime_error("The lesson's own baseline does not run on this machine: " +
                             failure->message);
}

std::optional<std::string> GpuSession::locate_fault(const fs::path& module, const Source& source) {
  return sanitizers_.empty() ? std::nullopt : sanitizers_.front().locate_fault(module, source);
}

std::vector<SanitizerVerdict> GpuSession::sanitize(const fs::path& module, const Source& source) {
  if (sanitizers_.empty()) return {{.problem = "compute-sanitizer is not installed"}};
  std::vector<SanitizerVerdict> verdicts(sanitizers_.size());
  parallel_for(
      verdicts.size(),
      [&](std::size_t i) { verdicts[i] = sanitizers_[i].verdict_on(module, source); },
      verdicts.size());
  sanitizers_.clear();
  return verdicts;
}

TimingReport GpuSession::time(const Scoring& scoring) {
  return (own_baseline_ ? *own_baseline_ : *shared_).time(*judge_, *lesson_, scoring);
}

}  // namespace clinic
