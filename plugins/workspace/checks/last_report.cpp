#include "last_report.hpp"

#include "tenon/support/clock.hpp"
#include "tenon/support/file.hpp"

namespace tenon::checks {
namespace {

struct Remembered {
  std::vector<std::string> commands;
  workspace::Revision revision;
  std::int64_t time = 0;
  std::uint32_t took_ms = 0;
  Report report;

  static constexpr auto fields =
      tenon::fields(field("commands", &Remembered::commands), field("revision", &Remembered::revision),
                    field("time", &Remembered::time), field("tookMs", &Remembered::took_ms),
                    field("report", &Remembered::report));
};

/// To look at the files is worth a small part of the time that it can save.
std::uint32_t time_to_look(std::uint32_t took_ms) {
  return 20 + (took_ms / 10);
}

}  // namespace

std::filesystem::path LastReport::file() const {
  const Instance& instance = call_.instance();
  return instance.cache_folder() / concat(std::hash<std::string>()(instance.root()), ".json");
}

std::optional<Report> LastReport::if_current(bool of_any_session) const {
  constexpr std::int64_t hour = 3'600'000;
  auto last = read_file(file())
                  .and_then([](const std::string& text) { return parse_json(text); })
                  .and_then(decode<Remembered>);
  if (!last || last->commands != commands_ || !last->revision.files) return std::nullopt;
  const workspace::Revision& then = last->revision;
  const auto now = call_.use(workspace::revision, {2 * time_to_look(last->took_ms)});
  if (!now || now->files != then.files) return std::nullopt;
  const bool current = now->session == then.session ? now->changes && now->changes == then.changes
                                                    : of_any_session && last->time + hour > now_ms();
  return current ? std::optional(std::move(last->report)) : std::nullopt;
}

void LastReport::replace(const Report& report) const {
  if (commands_.empty() || report.status == Status::timed_out) return;
  const auto took = static_cast<std::uint32_t>(
      std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - began_)
          .count());
  const auto now = call_.use(workspace::revision, {time_to_look(took), took});
  if (now)
    std::ignore = replace_file(file(), dump(encode(Remembered{commands_, *now, now_ms(), took, report})),
                               {.mode = 0600, .durable = false});
}

}  // namespace tenon::checks
