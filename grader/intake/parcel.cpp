#include "intake/parcel.h"

#include <fmt/format.h>

#include "compile/compiler.h"
#include "support/text.h"

namespace clinic {
namespace {

constexpr std::uintmax_t kLargestArchive = std::uintmax_t{512} << 20;
constexpr std::uintmax_t kMostUnpackedBytes = std::uintmax_t{2} << 30;
constexpr std::size_t kMostEntries = 50'000;
constexpr int kDeepestArchive = 3;
constexpr std::size_t kMostKernels = 2000;
constexpr std::size_t kMostKernelBytes = std::size_t{32} << 20;
constexpr std::size_t kMostIgnoredLines = 100;

/// Ends the reading of a whole submission, where Unreadable ends that of one archive.
struct PastALimit : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// How many letters of a path come after the first folder that is passed over, if one is.
std::optional<std::size_t> tail_passed_over(const std::string& own_path, bool is_folder) {
  const std::vector<std::string> parts = split(own_path, '/');
  std::size_t length = 0;
  for (std::size_t i = 0; i + (is_folder ? 0 : 1) < parts.size(); ++i) {
    length += parts[i].size() + (i == 0 ? 0 : 1);
    if (is_passed_over(parts[i])) return own_path.size() - length;
  }
  return std::nullopt;
}

bool may_hold_a_kernel(const std::string& name) {
  return !is_litter(name) && (is_kernel_name(name) || is_archive_name(name));
}

/// The folder under which an ignored file is listed: its own, or the course's folder that it is in.
std::string heading_for(const std::string& path) {
  std::size_t end = path.rfind('/');
  for (const std::string_view folder : {"/lessons/", "/solutions/", "/docs/", "/examples/"}) {
    if (const std::size_t at = path.find(folder); at != std::string::npos)
      end = std::min(end, at + folder.size() - 1);
  }
  return path.substr(0, end);
}

}  // namespace

bool Parcel::add(const Member& member, const std::string& own_path, const Origin& origin) {
  late_ = late_ || origin.late;
  if (is_past_a_limit_) return false;
  const Place place{member.path, own_path, &origin};
  try {
    return take(member, place);
  } catch (const PastALimit& limit) {
    is_past_a_limit_ = true;
    found_.clear();
    refuse(place, limit.what());
    return false;
  }
}

// NOLINTBEGIN(misc-no-recursion): archives nest, down to kDeepestArchive
bool Parcel::take(const Member& member, const Place& place) {
  const bool is_folder = member.kind == Member::Kind::folder;
  const std::string name = fs::path(place.own_path).filename();
  if (!member.escapes()) {
    if (const auto tail = tail_passed_over(place.own_path, is_folder)) {
      const std::string folder = place.path.substr(0, place.path.size() - *tail);
      ignore(is_folder ? "" : place.path, folder);
      return false;
    }
  }
  if (is_folder && !member.locked) return true;

  const bool is_wanted = is_folder || may_hold_a_kernel(name);
  if (is_wanted && member.locked) {
    refuse(place, "cannot be opened: " + member.locked.message());
  } else if (is_wanted && member.escapes()) {
    refuse(place, "points outside its archive, and such paths are never followed");
  } else if (member.kind == Member::Kind::link &&
             (is_wanted || name.empty() ||
              (place.own_path + "/").find("lessons/") != std::string::npos)) {
    refuse(place, "is a link, and links are never followed");
  } else if (!is_wanted) {
    ignore(place.path, place.own_path == name ? place.path : heading_for(place.path));
  } else {
    try {
      is_kernel_name(name) ? keep(member, place) : open(member, place);
    } catch (const Unreadable& error) {
      refuse(place, error.what());
    }
  }
  return true;
}

void Parcel::open(const Member& archive, const Place& place) {
  if (archive.bytes > kLargestArchive)
    throw Unreadable("is larger than 512 MiB, the limit for an archive");
  if (place.depth == kDeepestArchive)
    throw PastALimit("has archives nested more than 3 deep, the limit");
  const ScratchFolder scratch;
  walk(archive.as_file(scratch.path() / "archive"), [&](const Member& member) {
    count(member);
    return take(member,
                {place.path + "/" + member.path, member.path, place.origin, place.depth + 1});
  });
}
// NOLINTEND(misc-no-recursion)

/// By what the archive declares, so that nothing large is unpacked just to be refused.
void Parcel::count(const Member& member) {
  if (++entries_ > kMostEntries)
    throw PastALimit("brings the submission past 50,000 files, the limit");
  if (member.bytes > kMostUnpackedBytes - unpacked_bytes_)
    throw PastALimit("brings the submission past 2 GiB when unpacked, the limit");
  unpacked_bytes_ += member.bytes;
}

void Parcel::keep(const Member& kernel, const Place& place) {
  // A byte past the limit is enough for the compiler to refuse it.
  const std::string text = kernel.read(Source::kLongestBytes + 1);
  kernel_bytes_ += text.size();
  if (++kernels_ > kMostKernels || kernel_bytes_ > kMostKernelBytes) {
    throw PastALimit("brings the submission past 2,000 kernel files or 32 MiB of them, the limit");
  }
  found_.push_back(
      {{place.path, store_->put(text), place.origin->late, place.origin->time}, place.own_path});
}

void Parcel::refuse(const Place& place, const std::string& why) {
  // What was read of a broken archive may be only the older half of it.
  std::erase_if(found_,
                [&](const Found& each) { return each.file.path.starts_with(place.path + "/"); });
  if (found_.size() <= kMostKernels)
    found_.push_back({{place.path, "", false, {}}, place.own_path, why});
}

/// @param path empty for the folder itself
void Parcel::ignore(const std::string& path, std::string under) {
  if (ignored_.size() >= kMostIgnoredLines && !ignored_.contains(under)) under = "...";
  Passed& passed = ignored_[under];
  if (!path.empty() && passed.files++ == 0) passed.first = path;
}

Handin Parcel::sort(const Matcher& matcher, const std::optional<Moment>& time) {
  for (Found& each : found_) {
    if (time) each.file.time = time;
  }
  Handin handin;
  handin.late = late_;
  for (const std::string& path : matcher.sort_into(handin, found_)) ignore(path, heading_for(path));
  for (const auto& [folder, passed] : ignored_) {
    if (passed.files == 1) {
      handin.ignored.push_back(passed.first);
    } else {
      handin.ignored.push_back(folder + "/" +
                               (passed.files == 0 ? "" : fmt::format(" ({} files)", passed.files)));
    }
  }
  return handin;
}

}  // namespace clinic
