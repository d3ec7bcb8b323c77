#include "client.hpp"

namespace tenon::network {
namespace {

constexpr std::size_t most_notices = 20;

}  // namespace

Client::Client(const Instance& instance, const HostLists& lists, const Attaching& given, SecretHosts secrets)
    : instance_(instance),
      lists_(lists),
      module_(given.hosts ? given.name.substr(0, given.name.find('#')) : "sandbox"),
      subject_{given.hosts, given.registries, given.alarm >= 0},
      secrets_(std::move(secrets)),
      own_secrets_(given.secrets),
      alarm_(::fcntl(given.alarm, F_DUPFD_CLOEXEC, 0)),
      caller_{.caller = {.transport = given.hosts ? "module" : "sandbox"}} {
  if (!secrets_.empty()) authority_.emplace();
  // It is attached while a command runs, and hears which a moment later.
  if (!given.hosts || alarm_) command_ = "";
}

std::vector<std::string> Client::secrets_for(const Destination& to) const {
  std::vector<std::string> names;
  for (const auto& [name, hosts] : secrets_) {
    if (lists_host(hosts, to.host, to.port) &&
        (!own_secrets_ || lists_host(own_secrets_->at(name), to.host, to.port)))
      names.push_back(name);
  }
  return names;
}

std::map<std::string, std::string> Client::values_for(const Destination& to, bool secure) {
  std::map<std::string, std::string> values;
  for (const std::string& name : secrets_for(to)) {
    if (const std::scoped_lock lock(mutex_); noticed_.contains(secrets::stand_in(name))) continue;
    auto value = instance_.use(secrets::values, {to, secure, SecretHosts{{name, secrets_.at(name)}}});
    if (value) values.merge(*value);
    if (!value) notify({secrets::stand_in(name), false, value.error().message, value.error().hint});
  }
  return values;
}

std::string Client::remark_on(const Destination& to, const Ruling& ruling) const {
  std::string remark = ruling.registry_of.empty()
                           ? ""
                           : concat(", the registry that your ", ruling.registry_of, " is set to use");
  if (const auto names = secrets_for(to); !names.empty())
    remark += concat(", which can get your secret ", join(names, " and "));
  return remark;
}

Result<> Client::admit(const Destination& to, const Ruling& ruling) {
  if (ruling.decision == Decision::allow) return {};
  if (ruling.decision == Decision::deny) return fail(Code::forbidden, ruling.reason, ruling.hint);
  const std::string host = name_of(to);
  std::unique_lock lock(mutex_);
  if (!asked_.contains(host)) {
    if (!command_) {
      return fail(Code::forbidden,
                  concat(host, " is refused, as no command was running that could ask for it"), ruling.hint);
    }
    asked_[host] = std::make_shared<Asked>(Asked{{host, remark_on(to, ruling)}});
    ::eventfd_write(alarm_.get(), 1);
  }
  const auto asked = asked_[host];
  answered_.wait(lock, [&] { return asked->answer.has_value(); });
  if (asked->answer->term != Term::refused) return {};
  return fail(Code::forbidden, concat(host, " is refused: ", asked->answer->reason), ruling.hint);
}

void Client::notify(Notice notice) {
  const std::scoped_lock lock(mutex_);
  if (noticed_.size() >= most_notices || !noticed_.insert(notice.host).second) return;
  if (!alarm_) return instance_.log_warning("module '", module_, "': ", notice.message, ". ", notice.hint);
  notices_.push_back(std::move(notice));
  ::eventfd_write(alarm_.get(), 1);
}

void Client::report(const Destination& to, const Result<std::string>& address) {
  if (!address && address.error().code != Code::cancelled) {
    const Error& error = address.error();
    const bool refused = error.code == Code::forbidden;
    notify({name_of(to), refused,
            refused ? error.message : concat("cannot reach ", name_of(to), ": ", error.message), error.hint});
  }
  std::unique_lock lock(mutex_);
  // A sandbox's first connection can come before its owner has said which command runs.
  if (alarm_ && command_ == "") {
    ::eventfd_write(alarm_.get(), 1);
    answered_.wait_for(lock, std::chrono::seconds(5), [&] { return command_ != ""; });
  }
  audit::Entry entry{audit::origin_of(caller_), "connection", concat(to.host, ':', to.port), module_, "ok"};
  entry.input = Json::object();
  if (command_) entry.input["command"] = *command_;
  lock.unlock();
  if (address) {
    entry.input["address"] = *address;
    if (const auto names = secrets_for(to); !names.empty()) entry.input["standIns"] = names;
  } else {
    entry.outcome = name_of(address.error().code);
    entry.message = address.error().message;
  }
  // It fails where the audit is switched off.
  std::ignore = instance_.use(audit::note, entry);
}

void Client::end_command() {
  command_.reset();
  std::erase_if(asked_, [](const auto& item) {
    auto& answer = item.second->answer;
    if (!answer) answer = {.reason = "the command ended before anybody was asked"};
    return answer->term <= Term::command;
  });
  answered_.notify_all();
}

Result<News> Client::consult(const Consulting& given, const CallInfo& caller) {
  if (given.answer && given.answer->term == Term::project)
    TENON_CHECK(lists_.allow_for_project(given.answer->host));
  const std::scoped_lock lock(mutex_);
  if (const auto asked = given.answer ? asked_.find(given.answer->host) : asked_.end();
      asked != asked_.end()) {
    asked->second->answer = given.answer;
    // The project's list speaks for it from now on, so that it can be taken back.
    if (given.answer->term == Term::project) asked->second->answer->term = Term::command;
    answered_.notify_all();
  }
  if (given.command && !command_) noticed_.clear();
  if (!given.command) end_command();
  command_ = given.command;
  caller_ = caller;
  answered_.notify_all();
  News news{.notices = std::exchange(notices_, {})};
  const auto open = std::ranges::find_if(asked_, [](const auto& item) { return !item.second->answer; });
  if (open != asked_.end()) news.question = open->second->question;
  return news;
}

bool Client::has_notices() const {
  const std::scoped_lock lock(mutex_);
  return !notices_.empty();
}

void Client::end() {
  gone_.raise();
  const std::scoped_lock lock(mutex_);
  end_command();
}

}  // namespace tenon::network
