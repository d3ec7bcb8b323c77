// One owner at a time for a name, across machines, for a module that requires `db`.
//
// A lease is a row in the database. Its owner also locks a file, which the kernel gives up with the process,
// so on the same machine nobody waits for a dead one's lease.
#pragma once

#include "tenon/contracts/db.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/fnv.hpp"

namespace tenon::db {

class Lease {
 public:
  Lease(Lease&&) noexcept = default;
  Lease& operator=(Lease&&) = delete;
  ~Lease() {
    // The module's own call, like the others, so that a cancellation does not end it. If it fails, the lease
    // runs out.
    if (file_) std::ignore = instance_->use(execute, {{release()}, false});
  }

  /// Runs `batch` only if the name is still ours. Nobody takes it over in between.
  Result<> write(Batch batch) const {
    const std::string check = concat("SELECT 1 FROM ", table_, ours);
    batch.statements.insert(batch.statements.begin(), {check, {name_, token_}, check + " FOR SHARE", true});
    const auto written = instance_->use(execute, batch);
    if (written) return {};
    if (written.error().code == Code::conflict) {
      if (const auto found = query(*instance_, check, {name_, token_}); found && found->rows.empty())
        return fail(Code::conflict, concat("another process has taken over ", name_),
                    "This one was silent for longer than its lease. The work goes on there.");
    }
    return fail(written.error());
  }

  /// The last write. Whoever sees what it wrote finds the name free.
  Result<> write_and_release(Batch batch) {
    batch.statements.push_back(release());
    TENON_CHECK(write(std::move(batch)));
    file_.close();
    return {};
  }

  /// Call it often, from one thread. False once another has taken over.
  bool keep_alive() {
    const auto now = std::chrono::steady_clock::now();
    if (now - renewed_ < time_ / 4) return true;
    const auto written =
        instance_->use(execute, {{{concat("UPDATE ", table_, " SET expires = tenon_now() + $3", ours),
                                   {name_, token_, time_.count()}}},
                                 false});
    if (written) renewed_ = now;
    return !written || written->at(0).changes == 1;
  }

 private:
  friend struct Leases;
  static constexpr const char* ours = " WHERE name = $1 AND token = $2";

  Lease(const Instance& instance, std::string_view table, std::string name, std::chrono::milliseconds time)
      : instance_(&instance), table_(table), name_(std::move(name)), time_(time) {}

  Statement release() const { return {concat("DELETE FROM ", table_, ours), {name_, token_}}; }

  const Instance* instance_;
  std::string_view table_;
  std::string name_;
  std::chrono::milliseconds time_;
  std::string token_ = random_token();
  Descriptor file_;
  std::chrono::steady_clock::time_point renewed_ = std::chrono::steady_clock::now();
};

/// A table of the module's. Each row says which piece of work holds a name.
struct Leases {
  std::string_view table;

  /// For a migration.
  std::string table_sql() const {
    return concat("CREATE TABLE ", table,
                  " (name TEXT PRIMARY KEY, work TEXT NOT NULL UNIQUE, token TEXT NOT NULL, place TEXT NOT "
                  "NULL, expires BIGINT NOT NULL)");
  }

  /// Nothing while another holds `name`.
  Result<std::optional<Lease>> take(const Instance& instance, const std::string& name,
                                    const std::string& work, std::chrono::milliseconds time) const {
    TENON_TRY(file, open_locks(instance));
    Lease lease(instance, table, name, time);
    if (auto byte = byte_of(lease.token_); ::fcntl(file.get(), F_OFD_SETLK, &byte) != 0)
      return fail(system_error("lock", "the file of leases"));
    TENON_TRY(owner, owner_by(instance, "name", name));
    if (!owner.rows.empty() && is_alive(owner.rows[0], file)) return std::nullopt;
    const Statement swap{concat("INSERT INTO ", table,
                                " VALUES ($1, $2, $3, $4, tenon_now() + $5) ON CONFLICT (name) DO UPDATE "
                                "SET work = $2, token = $3, place = $4, expires = excluded.expires WHERE ",
                                table, ".token = $6"),
                         {name, work, lease.token_, place_of(file), time.count(),
                          owner.rows.empty() ? Json("") : owner.rows[0][0]}};
    TENON_TRY(written, instance.use(execute, {{swap}, false}));
    if (written.at(0).changes == 0) return std::nullopt;
    lease.file_ = std::move(file);
    return lease;
  }

  Result<bool> is_held(const Instance& instance, const std::string& work) const {
    TENON_TRY(owner, owner_by(instance, "work", work));
    if (owner.rows.empty()) return false;
    return open_locks(instance).map([&](const Descriptor& file) { return is_alive(owner.rows[0], file); });
  }

 private:
  Result<Rows> owner_by(const Instance& instance, const char* column, const std::string& value) const {
    return query(
        instance,
        concat("SELECT token, place, expires <= tenon_now() FROM ", table, " WHERE ", column, " = $1"),
        {value});
  }

  /// Each lease has one byte of one file, which stays empty.
  static struct flock byte_of(std::string_view token) {
    return {.l_type = F_WRLCK,
            .l_whence = SEEK_SET,
            .l_start = static_cast<off_t>(fnv1a(token) >> 2),
            .l_len = 1};
  }

  static Result<Descriptor> open_locks(const Instance& instance) {
    std::error_code fault;
    std::filesystem::create_directories(instance.state_folder(), fault);
    if (fault) return fail(system_error("create", instance.state_folder().native(), fault.value()));
    const std::string path = instance.state_folder() / "leases";
    Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    if (!file) return fail(system_error("open", path));
    return file;
  }

  /// The same for two processes only if they see each other's locks. Empty where that cannot be told.
  static std::string place_of(const Descriptor& file) {
    const auto boot = read_file("/proc/sys/kernel/random/boot_id");
    struct stat status{};
    return boot && ::fstat(file.get(), &status) == 0
               ? concat(trim(*boot), ' ', status.st_dev, ' ', status.st_ino)
               : "";
  }

  static bool is_alive(const Row& owner, const Descriptor& file) {
    if (owner.at(2) == 1) return false;
    if (const auto& place = owner[1].get_ref<const std::string&>(); place.empty() || place != place_of(file))
      return true;
    auto byte = byte_of(owner[0].get_ref<const std::string&>());
    return ::fcntl(file.get(), F_OFD_GETLK, &byte) != 0 || byte.l_type != F_UNLCK;
  }
};

}  // namespace tenon::db
