#include "servers.hpp"

#include <sys/file.h>

namespace tenon::console {
namespace {

struct Record {
  std::string url;
  std::string root;
  static constexpr auto fields = tenon::fields(field("url", &Record::url), field("root", &Record::root));
};

std::filesystem::path records_folder(const Instance& instance) {
  return instance.state_folder() / "servers";
}

/// It deletes those that a killed server left.
std::vector<Record> living_records(const Instance& instance) {
  std::vector<Record> living;
  std::error_code fault;
  for (const auto& entry : std::filesystem::directory_iterator(records_folder(instance), fault)) {
    const Descriptor file(::open(entry.path().c_str(), O_RDONLY | O_CLOEXEC));
    // A record is locked before it is written, so one that cannot be read yet is left alone.
    auto record = read_all(file.get(), entry.path().native())
                      .and_then([](const std::string& text) { return parse_json(text); })
                      .and_then(decode<Record>);
    if (!record) continue;
    if (::flock(file.get(), LOCK_SH | LOCK_NB) == 0) {
      std::filesystem::remove(entry.path(), fault);
    } else if (errno == EWOULDBLOCK) {
      living.push_back(std::move(*record));
    }
  }
  std::ranges::sort(living, {}, &Record::url);
  return living;
}

}  // namespace

OwnServers::~OwnServers() {
  for (const auto& [path, lock] : records_) ::unlink(path.c_str());
}

Result<> OwnServers::record(const Instance& instance, const std::string& url) {
  std::error_code fault;
  std::filesystem::create_directories(records_folder(instance), fault);
  auto path = records_folder(instance) / random_token();
  Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file || ::flock(file.get(), LOCK_EX) != 0) return fail(system_error("write", path.native()));
  TENON_CHECK(write_all(file.get(), dump(encode(Record{url, instance.root()})), path.native()));
  const std::scoped_lock lock(mutex_);
  records_.emplace_back(std::move(path), std::move(file));
  return {};
}

Result<std::string> running_server(const Instance& instance) {
  const auto living = living_records(instance);
  if (living.empty()) {
    return fail(Code::unavailable, "no server of yours runs on this machine",
                "Start `tenon serve`, or name one that has the same database with --url.");
  }
  const auto own = std::ranges::find(living, instance.root().native(), &Record::root);
  if (own != living.end()) return own->url;
  if (living.size() == 1) return living.front().url;
  std::vector<std::string> choices;
  choices.reserve(living.size());
  for (const Record& it : living) choices.push_back(concat(it.url, " for ", it.root));
  return fail(Code::conflict, concat("servers run only for other projects: ", join(choices, ", ")),
              "Name one with --url.");
}

}  // namespace tenon::console
