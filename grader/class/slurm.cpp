#include "class/slurm.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/stored.h"
#include "support/text.h"

namespace clinic {

CLINIC_JSON(SlurmPlan, shards, array_job, merge_job, merge_refusal)

namespace {

constexpr std::size_t kJobsAShard = 100;
constexpr std::size_t kMostShardsUnasked = 16;

using Arguments = std::vector<std::string>;

/// With the user's whole environment, which is what Slurm passes on to a job.
Outcome ask_slurm(const char* program, Arguments arguments) {
  const auto path = find_program(program, folders_in("PATH"));
  if (!path)
    throw InputError(fmt::format(
        "--slurm needs {}, which is not on PATH. Run this on a cluster's login node.", program));
  arguments.insert(arguments.begin(), *path);
  Command command = Command::on_terminal(std::move(arguments));
  command.attached = false;
  return run(command);
}

bool is_queued(const std::string& job) {
  if (job.empty()) return false;
  const Outcome outcome = ask_slurm("squeue", {"--noheader", "--format=%i", "--jobs=" + job});
  return outcome.succeeded() && !trimmed(outcome.output).empty();
}

/// The job's id. Throws InputError with sbatch's own words.
std::string sbatch(Arguments options, const Arguments& ours) {
  options.insert(options.end(), ours.begin(), ours.end());
  options.insert(options.begin(), {"--parsable", "--job-name=kernel-clinic"});
  const Outcome outcome = ask_slurm("sbatch", options);
  // "17" or "17;cluster", perhaps after warnings.
  for (const std::string& line : lines_of(outcome.output)) {
    if (std::string id = split(line, ';').front(); outcome.succeeded() && is_digits(id)) return id;
  }
  throw InputError(fmt::format("sbatch did not take the job:\n{}", trimmed(outcome.output)));
}

Arguments without_gpus(const Arguments& options) {
  Arguments rest;
  for (std::size_t i = 0; i < options.size(); ++i) {
    const std::string& option = options[i];
    const bool is_long = option.starts_with("--gres") || option.starts_with("--gpu") ||
                         option.find("-per-gpu") != std::string::npos;
    if (!is_long && !option.starts_with("-G")) {
      rest.push_back(option);
    } else if (option == "-G" || (is_long && option.find('=') == std::string::npos)) {
      ++i;  // Its value is the next word.
    }
  }
  return rest;
}

fs::path write_script(const fs::path& file, const Arguments& words, std::string_view ending) {
  std::string script = "#!/bin/sh\nexec";
  for (const std::string& word : words) script += " " + shell_word(word);
  write_file(file, fmt::format("{}{}\n", script, ending));
  return file;
}

}  // namespace

fs::path slurm_folder(const Records& records) { return records.folder() / "slurm"; }

std::optional<SlurmPlan> SlurmPlan::of(const Records& records) {
  const fs::path file = slurm_folder(records) / "plan.json";
  return fs::exists(file) ? std::optional(read_stored<SlurmPlan>(file)) : std::nullopt;
}

SlurmPlan SlurmPlan::submit(const Installation& installation, const Course& course,
                            const Records& records, const std::vector<Job>& jobs,
                            const Waivers& waivers, const SlurmRequest& request) {
  if (const auto earlier = of(records); earlier && is_queued(earlier->array_job)) {
    throw InputError(
        fmt::format("Slurm job {0} is still grading this class. Wait for it, or run: scancel {0}",
                    earlier->array_job));
  }
  SlurmPlan plan;
  const std::size_t usual =
      std::min(kMostShardsUnasked, (jobs.size() + kJobsAShard - 1) / kJobsAShard);
  plan.shards.resize(std::min(request.shards.value_or(usual), jobs.size()));
  for (std::size_t i = 0; i < jobs.size(); ++i)
    plan.shards[i % plan.shards.size()].push_back(jobs[i]);
  const fs::path folder = slurm_folder(records);
  write_stored(folder / "plan.json", plan);

  const auto command = [&](const char* verb) {
    return Arguments{installation.grader(), "--course", course.root(), "class", verb,
                     records.out()};
  };
  Arguments shard = command("shard");
  if (waivers.sandbox) shard.emplace_back("--allow-no-sandbox");
  if (waivers.sanitizers) shard.emplace_back("--allow-no-sanitizers");
  const Arguments for_merge = without_gpus(request.sbatch_options);
  Arguments for_array = request.sbatch_options;
  if (for_array == for_merge) for_array.insert(for_array.begin(), "--gres=gpu:1");

  const std::string in_folder = "--chdir=" + folder.string();
  plan.array_job =
      sbatch(for_array, {in_folder, "--output=shard-%A-%a.log",
                         fmt::format("--array=0-{}", plan.shards.size() - 1),
                         write_script(folder / "shard.sh", shard, " \"$SLURM_ARRAY_TASK_ID\"")});
  write_stored(folder / "plan.json", plan);
  try {
    // afterok would wait for ever on a shard that failed.
    plan.merge_job = sbatch(
        for_merge, {in_folder, "--output=merge-%j.log", "--dependency=afterany:" + plan.array_job,
                    write_script(folder / "merge.sh", command("export"), "")});
  } catch (const InputError& refusal) {
    plan.merge_refusal = refusal.what();
  }
  write_stored(folder / "plan.json", plan);
  return plan;
}

std::vector<std::string> SlurmPlan::missing_shards(const Records& records,
                                                   const std::set<Job>& pending) const {
  std::vector<std::string> sentences;
  for (std::size_t shard = 0; shard < shards.size() && !array_job.empty(); ++shard) {
    const auto left =
        std::ranges::count_if(shards[shard], [&](const Job& job) { return pending.contains(job); });
    if (left == 0) continue;
    sentences.push_back(fmt::format(
        "Shard {} of Slurm job {} is missing {} of its {}. Its log is {}. Once it has left the "
        "queue, the same command submits what is missing.",
        shard, array_job, left, counted(shards[shard].size(), "kernel"),
        (slurm_folder(records) / fmt::format("shard-{}-{}.log", array_job, shard)).string()));
  }
  return sentences;
}

}  // namespace clinic
