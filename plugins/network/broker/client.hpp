// One sandbox or worker, as the broker knows it: what it may reach, and what waits for an answer.
#pragma once

#include <condition_variable>
#include <set>

#include "host_lists.hpp"
#include "tenon/contracts/audit.hpp"
#include "tenon/contracts/secrets.hpp"
#include "wire/authority.hpp"

namespace tenon::network {

/// Safe to use from any thread.
class Client {
 public:
  /// `secrets` has the hosts that the user gave each of those that it may use.
  Client(const Instance& instance, const HostLists& lists, const Attaching& given, SecretHosts secrets);

  const Subject& subject() const { return subject_; }
  Lists lists() const { return lists_.current(); }
  const Wakeup& gone() const { return gone_; }
  /// Only with secrets.
  Authority& authority() { return authority_.value(); }

  /// Waits for a person where the ruling asks.
  Result<> admit(const Destination& to, const Ruling& ruling);
  /// The names of the secrets that may go there.
  std::vector<std::string> secrets_for(const Destination& to) const;
  /// One that cannot be had is left out, with a notice, so that requests which do not need it go on.
  std::map<std::string, std::string> values_for(const Destination& to, bool secure);
  /// Puts a connection into the audit. `address` is where it led. A failure also reaches the command's
  /// caller.
  void report(const Destination& to, const Result<std::string>& address);

  Result<News> consult(const Consulting& given, const CallInfo& caller);
  bool has_notices() const;
  /// Ends every wait.
  void end();

 private:
  struct Asked {
    Question question;
    std::optional<Answer> answer;
  };

  std::string remark_on(const Destination& to, const Ruling& ruling) const;
  void notify(Notice notice);
  void end_command();

  const Instance& instance_;
  const HostLists& lists_;
  const std::string module_;
  const Subject subject_;
  const SecretHosts secrets_;
  const std::optional<SecretHosts> own_secrets_;
  const Descriptor alarm_;
  std::optional<Authority> authority_;
  Wakeup gone_;

  mutable std::mutex mutex_;
  std::condition_variable answered_;
  CallInfo caller_;
  std::optional<std::string> command_;
  /// Each connection holds the one that it waits for.
  std::map<std::string, std::shared_ptr<Asked>> asked_;
  std::vector<Notice> notices_;
  /// During this command. A program that retries gets one notice.
  std::set<std::string> noticed_;
};

}  // namespace tenon::network
