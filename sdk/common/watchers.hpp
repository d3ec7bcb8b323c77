// Lets a host wait until `tenon module dev` has taken up the user's last edit.
//
// Each watcher listens on a socket in the state folder, and closes a connection once its builds are current.
#pragma once

#include <sys/un.h>

#include "tenon/support/fnv.hpp"
#include "tenon/support/process.hpp"

namespace tenon::watchers {

inline std::filesystem::path folder_in(const std::filesystem::path& state) {
  return state / "watchers";
}

/// How the names start of the sockets of those who build into a folder of modules.
inline std::string prefix_for(const std::filesystem::path& modules) {
  return concat(fnv1a(modules.native()), '-');
}

/// The folder's own path may be too long for one.
inline sockaddr_un address_in(const Descriptor& folder, std::string_view name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  concat("/proc/self/fd/", folder.get(), '/', name).copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

class Listener {
 public:
  static Result<std::unique_ptr<Listener>> open(const std::filesystem::path& state,
                                                const std::filesystem::path& modules) {
    auto made = std::make_unique<Listener>();
    std::error_code ignored;
    std::filesystem::create_directories(folder_in(state), ignored);
    made->folder_ = Descriptor(::open(folder_in(state).c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    made->name_ = concat(prefix_for(modules), ::getpid(), '-', random_token());
    made->socket_ = Descriptor(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    // A host removes a socket that refuses it, so this one gets its name only once it listens.
    const sockaddr_un address = address_in(made->folder_, '.' + made->name_);
    const int folder = made->folder_.get();
    if (::bind(made->socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        ::listen(made->socket_.get(), SOMAXCONN) != 0 ||
        ::renameat(folder, ('.' + made->name_).c_str(), folder, made->name_.c_str()) != 0)
      return fail(system_error("listen in", folder_in(state).native()));
    return made;
  }
  ~Listener() { ::unlinkat(folder_.get(), name_.c_str(), 0); }

  int descriptor() const { return socket_.get(); }
  /// Those hosts go on when the result is destroyed.
  std::vector<Descriptor> take_waiting() const {
    std::vector<Descriptor> waiting;
    while (Descriptor next{::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC)})
      waiting.push_back(std::move(next));
    return waiting;
  }

 private:
  Descriptor folder_;
  std::string name_;
  Descriptor socket_;
};

/// For the watchers, in other processes, of the folders of modules that `folders()` gives. It gives whether
/// there is one.
template <class Folders>
bool wait_for_builds(const std::filesystem::path& state, const Folders& folders) {
  const Deadline patience(std::chrono::seconds(20));
  bool is_watched = false;
  std::error_code fault;
  for (std::filesystem::directory_iterator it(folder_in(state), fault), end; !fault && it != end;
       it.increment(fault)) {
    const std::string name = it->path().filename();
    const auto is_its = [&](const std::filesystem::path& modules) {
      return name.starts_with(prefix_for(modules)) &&
             !name.starts_with(concat(prefix_for(modules), ::getpid(), '-'));
    };
    if (std::ranges::none_of(folders(), is_its)) continue;
    const Descriptor folder(::open(folder_in(state).c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    const Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    const sockaddr_un address = address_in(folder, name);
    std::array<pollfd, 1> closed{{{socket.get(), POLLIN}}};
    if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
      wait_for_any(closed, patience);
      is_watched = true;
    } else if (errno == ECONNREFUSED) {
      ::unlinkat(folder.get(), name.c_str(), 0);
    }
  }
  return is_watched;
}

}  // namespace tenon::watchers
