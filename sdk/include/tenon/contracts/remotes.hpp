// The `remotes` module: the servers that the user has saved.
#pragma once

#include <optional>
#include <string>

#include "tenon/link.hpp"

namespace tenon::remotes {

struct Wanted {
  std::string remote;
  static constexpr auto fields = tenon::fields(field("remote", &Wanted::remote, "A saved name, or a URL"));
};

struct Context {
  std::string url;
  std::optional<std::string> key;
  static constexpr auto fields =
      tenon::fields(field("url", &Context::url, "Without a last slash"), field("key", &Context::key));
};

/// The key is the one that is saved for that name or URL, and otherwise that in TENON_API_KEY.
inline constexpr Service<Wanted, Context> find{"remotes.find", "A server's URL and key"};

}  // namespace tenon::remotes
