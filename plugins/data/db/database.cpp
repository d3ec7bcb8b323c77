#include "database.hpp"

#include "postgres/driver.hpp"
#include "sqlite/driver.hpp"

namespace tenon::db {

std::string default_file(const Instance& instance) {
  return instance.host_folder("state") / concat(instance.name(), ".sqlite");
}

Result<> Database::add_to(Instance& instance) {
  constexpr std::string_view scheme = "sqlite:";
  TENON_TRY(settings, instance.settings<Settings>("database"));
  const std::string& url = settings.url;
  std::unique_ptr<Driver> driver;
  if (url.empty()) {
    driver = sqlite_driver(default_file(instance), settings.patience());
  } else if (url.starts_with("sqlite:/")) {
    driver = sqlite_driver(std::filesystem::path(url.substr(scheme.size())).lexically_normal(),
                           settings.patience());
  } else if (url.starts_with("postgres://") || url.starts_with("postgresql://")) {
    driver = postgres_driver(instance, url, settings.patience());
  } else {
    return fail(
        Code::validation, "database.url names neither an SQLite file nor a PostgreSQL server",
        "Write sqlite:/ABSOLUTE/PATH or postgres://USER@HOST/DATABASE, or leave it out for the default.");
  }
  instance.emplace<Database>(std::move(driver), std::move(settings));
  return {};
}

Result<std::unique_ptr<Connection>> Database::open(const Call* call) {
  TENON_TRY(opened, driver_->open());
  opened->serve(call);
  const std::scoped_lock lock(readying_);
  if (!ready_) TENON_CHECK(opened->make_ready());
  ready_ = true;
  return std::move(opened);
}

Result<std::unique_ptr<Connection>> Database::reserve(const Call& call, Use use) {
  const std::size_t size = settings_.pool_size;
  const auto has_room = [&] {
    // SQLite's connections cost next to nothing, and its readers must not wait behind its writers.
    return driver_->dialect() == Dialect::sqlite ||
           (lent_ < size && (use == Use::batch || transactions_ < size * 3 / 4));
  };
  const auto until = std::chrono::steady_clock::now() + settings_.patience();
  std::unique_lock lock(mutex_);
  while (!returned_.wait_for(lock, std::chrono::milliseconds(50), has_room)) {
    lock.unlock();
    TENON_CHECK(call.proceed());
    if (std::chrono::steady_clock::now() >= until) {
      return fail(Code::db_busy,
                  concat("the connections to the database ", driver_->name(), " are all in use"),
                  "Try again, or raise database.poolSize.");
    }
    lock.lock();
  }
  ++lent_;
  transactions_ += use == Use::transaction ? 1 : 0;
  if (idle_.empty()) return nullptr;
  auto taken = std::move(idle_.back().connection);
  idle_.pop_back();
  return taken;
}

void Database::release(std::unique_ptr<Connection> connection, Use use) {
  if (connection) {
    connection->serve(nullptr);
    connection->abandon();
    connection->migrating = false;
  }
  constexpr std::chrono::seconds longest_rest{10};
  const auto now = std::chrono::steady_clock::now();
  std::unique_ptr<Connection> surplus;  // It closes after the lock is released.
  const std::scoped_lock lock(mutex_);
  if (!idle_.empty() && now - idle_.front().since > longest_rest) {
    surplus = std::move(idle_.front().connection);
    idle_.erase(idle_.begin());
  }
  if (connection && idle_.size() < settings_.pool_size) idle_.push_back({std::move(connection), now});
  --lent_;
  transactions_ -= use == Use::transaction ? 1 : 0;
  returned_.notify_all();
}

Result<std::shared_ptr<Connection>> Database::connect(const Call& call, Use use) {
  TENON_TRY(taken, reserve(call, use));
  // The server may have restarted while it lay idle.
  if (!taken || !taken->usable()) {
    taken.reset();
    auto opened = open(&call);
    if (!opened) release(nullptr, use);
    TENON_CHECK(opened);
    taken = std::move(*opened);
  }
  taken->serve(&call);
  return std::shared_ptr<Connection>(
      taken.release(), [this, use](Connection* used) { release(std::unique_ptr<Connection>(used), use); });
}

}  // namespace tenon::db
