#pragma once

#include <memory>
#include <optional>
#include <string>

#include "compile/compiler.h"
#include "host/installation.h"
#include "protocol/device.h"

namespace clinic {

/// What this machine offers for grading. Finding out takes a moment, so it is done once.
struct GradingHost {
  Installation installation;
  Toolkit toolkit;
  CompilerFacts facts;
  Sandbox sandbox;
  std::string why_no_sandbox;
  std::optional<Card> card;
  std::string why_no_card;  ///< With what to do about it.
  fs::path cache;
  std::optional<std::string> device;       ///< As CUDA_VISIBLE_DEVICES names it; else the first.
  std::optional<int> chosen_architecture;  ///< For the simulator.
  /// The worker that described the card. It takes a while to end, and nothing waits for that.
  std::shared_ptr<Device> ending_worker;

  /// Throws if there is no working nvcc.
  /// @param secrets what the sandbox must hide, besides the course and the home folder
  static GradingHost inspect(const Installation& installation, const fs::path& course,
                             std::vector<fs::path> secrets = {});

  /// A host for each GPU that this process may use. One that is unfit has no card.
  [[nodiscard]] std::vector<GradingHost> for_each_card() const;

  /// The same, compiling for this architecture. Throws InputError unless nvcc knows it.
  [[nodiscard]] GradingHost compiling_for(std::optional<int> wanted) const;

  /// What kernels are compiled for: the one chosen, or the card's, or with neither sm_90.
  [[nodiscard]] int architecture() const;
  [[nodiscard]] Compiler compiler() const;

  /// The same with no sandbox, for the learner's own code under a tool that cannot work in one.
  [[nodiscard]] GradingHost unconfined() const;

  /// The confined worker.
  /// @param all_queues whether its streams are to overlap as they do in any program
  /// @param wrapper a tool and its options to run it under
  /// @param writable a folder for that tool's output
  [[nodiscard]] Command worker_command(bool all_queues = false,
                                       std::vector<std::string> wrapper = {},
                                       const std::optional<fs::path>& writable = {}) const;

  /// The simulator, confined in the same way but with no GPU.
  [[nodiscard]] Command simulator_command() const;
};

}  // namespace clinic
