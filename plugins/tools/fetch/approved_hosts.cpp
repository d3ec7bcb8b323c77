#include "approved_hosts.hpp"

#include "tenon/contracts/host.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/fnv.hpp"
#include "tenon/support/quoting.hpp"

namespace tenon::fetching {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::days thread_memory{30};

/// What an approval of one host is kept under. `key` is empty where it holds for the one call.
struct Standing {
  std::string key;
  bool of_thread = false;
};

Standing standing_of(const std::string& host, const Call& call) {
  const CallInfo info = call.info();
  if (const auto thread = text_of(member(info.context, "run"), "threadId"); !thread.empty())
    return {dump(Json::array({call.instance().root().native(), thread, host})), true};
  if (!has(std::array{"mcp", "sandbox"}, info.caller.transport) || info.context.contains("program"))
    return {};
  return {dump(Json::array(
      {member(info.caller.identity.value_or(Json()), "id"), member(info.context, "workspace"), host}))};
}

fs::path records_folder(const Call& call) {
  return call.instance().state_folder() / "approved";
}

/// It holds the key, since the hash is easily matched.
fs::path record_of(const std::string& key, const Call& call) {
  return records_folder(call) / concat(fnv1a(key));
}

bool has_expired(const fs::path& record) {
  std::error_code fault;
  const auto written = fs::last_write_time(record, fault);
  return fault || fs::file_time_type::clock::now() - written > thread_memory;
}

Result<> record(const std::string& key, const Call& call) {
  std::error_code fault;
  for (fs::directory_iterator it(records_folder(call), fault), end; !fault && it != end;
       it.increment(fault)) {
    if (has_expired(it->path())) ::unlink(it->path().c_str());
  }
  return replace_file(record_of(key, call), key, {.mode = 0600, .durable = false});
}

Result<> ask_about(const std::string& host, const std::string& url, const Standing& standing,
                   const Call& call) {
  const auto for_good = concat("`tenon web allow ", shell_word(host), "` allows it for good.");
  const auto lasting = standing.key.empty() ? ""
                                            : concat("A yes allows ", host, " for the rest of this ",
                                                     standing.of_thread ? "thread. " : "session. ");
  auto answer = call.use(host::approve, {concat("it fetches from ", host, ", and a URL can carry data out"),
                                         Json{{"always", concat("fetches from ", host)},
                                              {"setting", "permissions.network.allow"},
                                              {"preview", concat(url, '\n', lasting, for_good, '\n')}}});
  if (!answer && answer.error().code == Code::approval_required)
    answer.error().hint = concat("The user can list the host under permissions.network.allow: ", for_good);
  return answer;
}

}  // namespace

bool ApprovedHosts::holds(const std::string& host, const Call& call) {
  const auto [key, of_thread] = standing_of(host, call);
  if (of_thread) return read_file(record_of(key, call)) == key && !has_expired(record_of(key, call));
  const std::scoped_lock lock(mutex_);
  return of_sessions_.contains(key);
}

Result<> ApprovedHosts::wait_for_turn(const std::string& key, const Call& call) {
  while (true) {
    TENON_CHECK(call.proceed());
    std::unique_lock lock(mutex_);
    if (being_asked_.insert(key).second) return {};
    answered_.wait_for(lock, std::chrono::milliseconds(100));
  }
}

Result<> ApprovedHosts::obtain(const std::string& host, const std::string& url, const Call& call) {
  // --yes is no person's word on this host, and a thread may go on without it.
  if (call.info().caller.assume_yes) return {};
  const Standing standing = standing_of(host, call);
  if (!standing.of_thread) {
    // These take no turns: an MCP client may leave a question open for as long as it likes.
    TENON_CHECK(ask_about(host, url, standing, call));
    const std::scoped_lock lock(mutex_);
    if (!standing.key.empty()) of_sessions_.insert(standing.key);
    return {};
  }
  TENON_CHECK(wait_for_turn(standing.key, call));
  const auto end_turn = [&](ApprovedHosts* /*self*/) {
    const std::scoped_lock lock(mutex_);
    being_asked_.erase(standing.key);
    answered_.notify_all();
  };
  const std::unique_ptr<ApprovedHosts, decltype(end_turn)> turn(this, end_turn);
  if (holds(host, call)) return {};
  return ask_about(host, url, standing, call).and_then([&] { return record(standing.key, call); });
}

}  // namespace tenon::fetching
