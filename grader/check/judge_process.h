#pragma once

#include "judge/conversation.h"
#include "protocol/channel.h"
#include "support/files.h"

namespace clinic {

/// The grader's side of the conversation with a lesson's judge. It throws if the judge cannot
/// work, which is never the learner's fault. The judge's workers end with it.
class JudgeProcess {
 public:
  JudgeProcess(const fs::path& judge, const Setup& setup)
      : JudgeProcess(judge, setup, Channel::open()) {}

  void start_cases(const CasesJob& job) { send(job); }
  CasesReport cases_report() { return receive(); }

  TimingReport time(const TimingJob& job) {
    send(job);
    return receive();
  }

  /// Returns at once, so that several can wind down together.
  void stop() { process_.kill(); }

 private:
  JudgeProcess(const fs::path& judge, const Setup& setup, std::pair<Channel, Descriptor> ends);
  void send(const Json& message);
  Json receive();

  Channel channel_;
  Process process_;
};

}  // namespace clinic
