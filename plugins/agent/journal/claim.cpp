#include "journal/claim.hpp"

#include "settings.hpp"
#include "tenon/support/fnv.hpp"

namespace tenon::agent {
namespace {

/// Each claim has one byte of one file, which stays empty.
struct flock byte_of(std::string_view token) {
  return {
      .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(fnv1a(token) >> 2), .l_len = 1};
}

Result<Descriptor> open_claims(const Instance& instance) {
  std::error_code ignored;
  std::filesystem::create_directories(instance.state_folder(), ignored);
  const std::string path = instance.state_folder() / "claims";
  Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file) return fail(system_error("open", path));
  return file;
}

/// The same for two processes only if they see each other's locks. Empty where that cannot be told.
std::string place_of(const Descriptor& file) {
  const auto boot = read_file("/proc/sys/kernel/random/boot_id");
  struct stat status{};
  return boot && ::fstat(file.get(), &status) == 0
             ? concat(trim(*boot), ' ', status.st_dev, ' ', status.st_ino)
             : "";
}

/// For a row of token, place and whether the lease has run out.
bool is_alive(const db::Row& owner, const Descriptor& file) {
  if (owner.at(2) == 1) return false;
  if (owner[1] == "" || owner[1] != place_of(file)) return true;
  auto byte = byte_of(owner[0].get_ref<const std::string&>());
  return ::fcntl(file.get(), F_OFD_GETLK, &byte) != 0 || byte.l_type != F_UNLCK;
}

constexpr std::string_view select_owner =
    "SELECT token, place, expires <= tenon_now() FROM agent_owners WHERE ";

std::int64_t lease_ms(const Instance& instance) {
  return static_cast<std::int64_t>(instance.state<Settings>().lease_seconds * 1000);
}

}  // namespace

Result<std::unique_ptr<Claim>> Claim::take(const Instance& instance, const std::string& run,
                                           const std::string& thread) {
  TENON_TRY(file, open_claims(instance));
  auto claim = std::make_unique<Claim>(instance, thread);
  if (auto byte = byte_of(claim->token_); ::fcntl(file.get(), F_OFD_SETLK, &byte) != 0)
    return fail(system_error("lock", "the file of claims"));
  TENON_TRY(owners, db::query(instance, concat(select_owner, "thread = $1"), {thread}));
  if (owners.rows.empty() || !is_alive(owners.rows[0], file)) {
    db::Batch batch{.durable = false};
    batch.statements.push_back(
        {"INSERT INTO agent_owners VALUES ($1, $2, $3, $4, tenon_now() + $5) ON CONFLICT (thread) DO UPDATE "
         "SET run = $2, token = $3, place = $4, expires = excluded.expires WHERE agent_owners.token = $6",
         {thread, run, claim->token_, place_of(file), lease_ms(instance),
          owners.rows.empty() ? Json("") : owners.rows[0][0]}});
    TENON_TRY(written, instance.use(db::execute, batch));
    claim->taken_ = written.at(0).changes == 1;
  }
  claim->file_ = std::move(file);
  if (claim->taken_) return claim;
  return fail(Code::conflict, concat("a run of thread ", thread, " is going on"),
              "Wait for it, or stop it with `tenon history abort`.");
}

Result<bool> Claim::is_held(const Instance& instance, const std::string& run) {
  TENON_TRY(owners, db::query(instance, concat(select_owner, "run = $1"), {run}));
  if (owners.rows.empty()) return false;
  TENON_TRY(file, open_claims(instance));
  return is_alive(owners.rows[0], file);
}

Claim::~Claim() {
  if (!taken_) return;
  db::Batch batch{.durable = false};
  batch.statements.push_back(
      {"DELETE FROM agent_owners WHERE thread = $1 AND token = $2", {thread_, token_}});
  std::ignore = instance_.use(db::execute, batch);  // Else its lease runs out.
}

Result<> Claim::write(db::Batch batch) const {
  const std::string ours = "SELECT 1 FROM agent_owners WHERE thread = $1 AND token = $2";
  batch.statements.insert(batch.statements.begin(), {ours, {thread_, token_}, ours + " FOR SHARE", true});
  // The module's own calls, so that a cancellation does not end them.
  const auto written = instance_.use(db::execute, batch);
  if (written) return {};
  if (written.error().code == Code::conflict) {
    if (const auto found = db::query(instance_, ours, {thread_, token_}); found && found->rows.empty()) {
      return fail(Code::conflict, concat("another process has taken over thread ", thread_),
                  "This one was silent for longer than agent.leaseSeconds. The run goes on there.");
    }
  }
  return fail(written.error());
}

bool Claim::keep_alive() {
  const auto now = std::chrono::steady_clock::now();
  if (now - renewed_ < std::chrono::milliseconds(lease_ms(instance_) / 4)) return true;
  db::Batch batch{.durable = false};
  batch.statements.push_back(
      {"UPDATE agent_owners SET expires = tenon_now() + $3 WHERE thread = $1 AND token = $2",
       {thread_, token_, lease_ms(instance_)}});
  const auto written = instance_.use(db::execute, batch);
  if (written) renewed_ = now;
  return !written || written->at(0).changes == 1;
}

}  // namespace tenon::agent
