#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "intake/moment.h"

namespace clinic {

struct HandedFile {
  std::string path;  ///< In the download, with each archive on the way as if it were a folder.
  std::string hash;
  bool late = false;  ///< By the LMS's own mark.
  std::optional<Moment> time;
};
CLINIC_JSON(HandedFile, path, hash, late, time)

/// All that one student handed in.
struct Handin {
  std::string id;
  std::string name;
  std::string email;
  std::string group;  ///< Only where the download itself says who worked together.
  bool late = false;
  std::map<std::string, std::vector<HandedFile>> candidates;  ///< By lesson id.
  std::vector<HandedFile> strays;     ///< Kernel files that are named after no lesson.
  std::vector<HandedFile> outranked;  ///< Named after a lesson, for which there is a better file.
  std::vector<std::string> refusals;  ///< Why some of it could not be read.
  std::vector<std::string> ignored;
};
CLINIC_JSON(Handin, id, name, email, group, late, candidates, strays, outranked, refusals, ignored)

struct Download {
  std::string path;
  std::string layout;  ///< "canvas", "moodle", "blackboard", "gradescope" or "plain".
  std::vector<Handin> handins;
  std::vector<std::string> problems;
};
CLINIC_JSON(Download, path, layout, handins, problems)

}  // namespace clinic
