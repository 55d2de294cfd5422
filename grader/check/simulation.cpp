#include "check/simulation.h"

#include "check/judge_process.h"
#include "protocol/remote_device.h"

namespace clinic {

Simulation::Simulation(const Station& station, const Lesson& lesson, const fs::path& module,
                       std::uint64_t seed)
    : judge_(station.installation.judge_for(lesson)) {
  job_.worker = station.simulator_command();
  job_.card = RemoteDevice(job_.worker).describe();
  job_.module = scratch_.path() / "module";
  job_.seed = seed;
  job_.heap_bytes = lesson.heap_bytes;
  job_.launch_rule = lesson.launch_rule;
  job_.simulated = true;
  write_file(job_.module, read_file(module) + '\0' + read_file(ptx_beside(module)));
}

CasesReport Simulation::run_cases(bool zero_outputs) const {
  CasesJob job = job_;
  job.sanitized = true;
  job.zero_outputs = zero_outputs;
  return JudgeProcess(judge_, job).cases_report();
}

CasesReport Simulation::count(const Capacity& capacity) const {
  CasesJob job = job_;
  job.profiled = true;
  job.capacity = capacity;
  return JudgeProcess(judge_, job).cases_report();
}

}  // namespace clinic
