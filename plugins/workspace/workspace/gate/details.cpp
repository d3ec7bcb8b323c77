#include "gate/details.hpp"

#include <linux/limits.h>
#include <sys/xattr.h>

namespace tenon::workspace {
namespace {

template <class Number>
bool read_numbers(const Requester& requester, std::uint64_t address, std::span<std::int64_t> numbers) {
  std::array<Number, 4> given{};
  if (!requester.read(address, {reinterpret_cast<char*>(given.data()), numbers.size() * sizeof(Number)}))
    return false;
  std::copy_n(given.begin(), numbers.size(), numbers.begin());
  return true;
}

}  // namespace

bool Details::read_times(const Requester& requester) {
  const std::size_t parts = call_.act == Act::set_seconds ? 1 : 2;
  std::array<std::int64_t, 4> numbers{};
  const auto read = call_.narrow ? read_numbers<std::int32_t> : read_numbers<std::int64_t>;
  if (!read(requester, call_.values[0], std::span(numbers).first(2 * parts))) return false;
  for (std::size_t i = 0; i < times_.size(); ++i) {
    // A 32-bit program leaves the upper half of a wide one unset.
    const long fraction = parts == 2 ? static_cast<std::int32_t>(numbers[(2 * i) + 1]) : 0;
    times_[i] = {numbers[parts * i], call_.act == Act::set_microseconds ? fraction * 1000 : fraction};
  }
  return true;
}

std::optional<Details> Details::read(const SystemCall& call, const Requester& requester) {
  Details details(call);
  const bool sets_times = call.act >= Act::set_seconds && call.act <= Act::set_nanoseconds;
  if (sets_times && call.values[0] != 0 && !details.read_times(requester)) return std::nullopt;
  if (call.act != Act::set_attribute && call.act != Act::remove_attribute) return details;
  auto attribute = requester.text_at(call.values[0]);
  if (!attribute) return std::nullopt;
  details.attribute_ = std::move(*attribute);
  errno = E2BIG;
  if (call.values[2] > XATTR_SIZE_MAX) return std::nullopt;
  details.value_.resize(call.values[2]);
  if (!details.value_.empty() && !requester.read(call.values[1], details.value_)) return std::nullopt;
  return details;
}

int Details::apply(const Descriptor& folder, const std::string& name) const {
  const Descriptor file(::openat(folder.get(), name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  if (!file) return -1;
  const std::string path = path_of(file);
  const auto& values = call_.values;
  switch (call_.act) {
    case Act::truncate:
      return ::truncate(path.c_str(), static_cast<off_t>(values[0]));
    case Act::set_mode:
      return ::chmod(path.c_str(), static_cast<mode_t>(values[0]));
    case Act::set_owner:
      return ::fchownat(file.get(), "", static_cast<uid_t>(values[0]), static_cast<gid_t>(values[1]),
                        AT_EMPTY_PATH);
    case Act::set_attribute:
      return ::setxattr(path.c_str(), attribute_.c_str(), value_.data(), value_.size(),
                        static_cast<int>(values[3]));
    case Act::remove_attribute:
      return ::removexattr(path.c_str(), attribute_.c_str());
    default:
      return ::utimensat(folder.get(), name.c_str(), times_.data(), AT_SYMLINK_NOFOLLOW);
  }
}

}  // namespace tenon::workspace
