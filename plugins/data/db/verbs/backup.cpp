// `db backup`.

#include "contributions.hpp"
#include "database.hpp"
#include "tenon/support/file.hpp"

namespace tenon::db {
namespace {

struct BackupInput {
  std::string file;
  static constexpr auto fields =
      tenon::fields(field("file", &BackupInput::file, "Where to write it. It must not exist")
                        .positional()
                        .path()
                        .not_empty());
};

struct Backup {
  std::string file;
  std::int64_t bytes = 0;
  static constexpr auto fields = tenon::fields(field("file", &Backup::file), field("bytes", &Backup::bytes));
};

/// The file gets its name only once it is whole and on the disk.
Result<Backup> publish(const std::string& staged, const std::string& file) {
  const Descriptor written(::open(staged.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (::fsync(written.get()) != 0 || ::fstat(written.get(), &status) != 0 ||
      ::rename(staged.c_str(), file.c_str()) != 0)
    return fail(system_error("write", file));
  const Descriptor folder(::open(std::filesystem::path(file).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  ::fsync(folder.get());
  return Backup{file, status.st_size};
}

Result<Backup> write_backup(const BackupInput& input, Call& call) {
  TENON_CHECK(refuse_confined(call));
  const std::string file = call.instance().start_folder() / input.file;
  if (struct stat status{}; ::lstat(file.c_str(), &status) == 0)
    return fail(Code::conflict, concat(file, " exists"), "Name a new file: a backup replaces none.");
  auto& database = call.state<Database>();
  TENON_TRY(connection, database.connect(call));
  const std::string staged = concat(file, '.', random_token(), ".part");
  if (!Descriptor(::open(staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)))
    return fail(system_error("create", file));
  auto made =
      database.driver().back_up(*connection, staged, call).and_then([&] { return publish(staged, file); });
  if (made) return made;
  ::unlink(staged.c_str());
  return fail(made.error().code, concat("cannot back up to ", file, ": ", made.error().message),
              made.error().hint);
}

}  // namespace

void add_backup_verb(Module& module) {
  module.verb("db backup", "Write a consistent copy of the database, while it is in use", write_backup)
      .render([](const Backup& made) {
        return concat("Wrote ", made.file, ", ", (made.bytes + 1023) / 1024, " KiB.\n");
      });
}

}  // namespace tenon::db
