#include "sqlite/driver.hpp"

#include "sqlite/connection.hpp"

namespace tenon::db {
namespace {

class SqliteDriver final : public Driver {
 public:
  SqliteDriver(std::string path, std::chrono::milliseconds patience)
      : path_(std::move(path)), patience_(patience) {}

  Dialect dialect() const override { return Dialect::sqlite; }
  std::string name() const override { return path_; }

  Result<std::unique_ptr<Connection>> open() const override {
    // Created without opening it: closing any descriptor of the file would drop SQLite's locks.
    if (std::error_code fault; ::access(path_.c_str(), F_OK) != 0) {
      std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), fault);
      if (fault && contains(path_, "/")) return fail(system_error("create", path_, fault.value()));
      if (::mknod(path_.c_str(), S_IFREG | 0600, 0) != 0 && errno != EEXIST)
        return fail(system_error("create", path_));
    }
    TENON_TRY(opened, SqliteConnection::open(path_, patience_));
    return std::move(opened);
  }

  Result<> back_up(Connection& connection, const std::string& file, Call& /*call*/) const override {
    return static_cast<SqliteConnection&>(connection).control({"VACUUM INTO $1", {file}});
  }

 private:
  const std::string path_;
  const std::chrono::milliseconds patience_;
};

}  // namespace

std::unique_ptr<Driver> sqlite_driver(std::string path, std::chrono::milliseconds patience) {
  return std::make_unique<SqliteDriver>(std::move(path), patience);
}

}  // namespace tenon::db
