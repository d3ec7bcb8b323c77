#include "account.hpp"

#include <sys/file.h>

#include <thread>

#include "common/digest.hpp"

namespace tenon::oauth {

AccountFile::AccountFile(const Call& call, const Target& target)
    : call_(call),
      path_(call.instance().state_folder() /
            concat(sha256_hex(concat(target.address(), '?', target.url.query)), ".json")) {}

Result<> AccountFile::lock() {
  std::error_code fault;
  std::filesystem::create_directories(path_.parent_path(), fault);
  const std::string name = path_.native() + ".lock";
  lock_ = Descriptor(::open(name.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock_) return fail(system_error("write", name));
  // A blocking flock could not be cancelled.
  while (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK && errno != EINTR) return fail(system_error("lock", name));
    TENON_CHECK(call_.proceed());
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return {};
}

Result<Account> AccountFile::read() const {
  const auto text = read_file(path_);
  if (!text && text.error().code == Code::not_found) return Account();
  TENON_CHECK(text);
  auto account = parse_json(*text).and_then(decode<Account>);
  if (account) return account;
  // The cause could quote a token, so the message leaves it out.
  return fail(Code::unavailable, concat(path_.native(), " is damaged, or from a later version of Tenon"),
              "Use the version that wrote it, or remove it and log in again.");
}

Result<> AccountFile::write(const Account& account) const {
  return replace_file(path_, dump(encode(account), 2) + '\n', {.mode = 0600});
}

}  // namespace tenon::oauth
