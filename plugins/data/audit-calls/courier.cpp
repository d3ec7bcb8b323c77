#include "courier.hpp"

#include "tenon/contracts/host.hpp"
#include "tenon/support/fnv.hpp"

namespace tenon::audit {
namespace {

/// Up to this, a short command leaves the default database closed.
constexpr std::size_t most_waiting_bytes = std::size_t{256} << 10;
constexpr std::size_t most_in_a_delivery = 500;
constexpr std::chrono::seconds round_time{1};

constexpr const char* default_folder = "default";

/// Without the password and the options, which may change while entries wait.
std::string folder_for(const Instance& instance) {
  std::string_view url = text_of(instance.setting("database"), "url");
  url = url.substr(url.rfind('@') + 1);
  return instance.state_folder() /
         (url.empty() ? default_folder : concat(fnv1a(url.substr(0, url.find('?')))));
}

}  // namespace

Courier::Courier(Instance& instance)
    : instance_(instance),
      shared_(instance.setting("database.url").is_string()),
      spool_(folder_for(instance)) {}

Result<> Courier::send(const Entry& entry, const Call& call, bool last) {
  TENON_TRY(size, spool_.append(dump(encode(entry))));
  if (last) {
    // What is not delivered now waits for the next command.
    // `db copy` needs an empty database, also after a first try or a `db migrate`.
    if (entry.module != "db" && (shared_ || size > most_waiting_bytes)) std::ignore = deliver(call);
    return {};
  }
  const std::scoped_lock lock(mutex_);
  if (std::exchange(waiting_, true)) return {};
  changed_.notify_one();
  if (!thread_.joinable())
    thread_ = std::jthread([this](const std::stop_token& stop) { deliver_in_rounds(stop); });
  return {};
}

void Courier::deliver_in_rounds(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  for (int failures = 0; changed_.wait(lock, stop, [this] { return waiting_; });) {
    if (changed_.wait_for(lock, stop, round_time, [&] { return stop.stop_requested(); })) return;
    waiting_ = false;
    lock.unlock();
    const auto delivered = deliver(instance_);
    failures = delivered ? 0 : failures + 1;
    // The first may only mean that the host is shutting down.
    if (failures == 5)
      instance_.log_warning("audit entries wait on this machine: ", delivered.error().message);
    lock.lock();
    waiting_ |= failures > 0;
  }
}

Result<> Courier::adopt_default(const Link& link) const {
  return deliver_from(Spool(instance_.state_folder() / default_folder), link);
}

Result<> Courier::deliver_from(const Spool& spool, const Link& link) {
  TENON_TRY(sinks, link.use(host::contributions, {std::string(sink_kind)}));
  Delivery delivery;
  const auto hand_over = [&]() -> Result<> {
    const Delivery full = std::exchange(delivery, {});
    for (const Json& sink : sinks) {
      TENON_CHECK(link.call<void>(sink_kind, text_of(sink, "name"), full,
                                  {.module = std::string(text_of(sink, "module")), .timeout_ms = 4000}));
    }
    return {};
  };
  if (sinks.empty()) return {};
  return spool.drain([&](std::string_view lines) -> Result<> {
    for (const auto line : split(lines, '\n')) {
      if (auto entry = parse_json(line).and_then(decode<Entry>))
        delivery.entries.push_back(std::move(*entry));
      if (delivery.entries.size() == most_in_a_delivery) TENON_CHECK(hand_over());
    }
    return delivery.entries.empty() ? Result<>() : hand_over();
  });
}

}  // namespace tenon::audit
