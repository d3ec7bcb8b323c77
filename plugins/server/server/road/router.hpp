// Finds the route of a method and a path. It does no I/O.
#pragma once

#include "tenon/contracts/server.hpp"

namespace tenon::server {

/// A contribution that the server calls.
struct Station {
  std::string module;
  std::string name;
};

struct Endpoint : Station {
  Route rules;
};

struct Match {
  /// Null where there is none.
  const Endpoint* endpoint = nullptr;
  Texts params;
  /// The methods that the path has routes for.
  std::vector<std::string> methods;
};

class Router {
 public:
  /// A wrong name is `validation`, and one that matches the same requests as another `conflict`.
  Result<> add(Endpoint endpoint);
  /// Of several, the first to have a plain segment where the others have a {name} wins. GET serves HEAD too.
  Match match(std::string_view method, std::span<const std::string> segments) const;

 private:
  enum class Takes : std::uint8_t { itself, one, rest };
  struct Pattern {
    std::string method;
    std::vector<Takes> takes;
    std::vector<std::string> texts;
    Endpoint endpoint;

    std::optional<Texts> match(std::span<const std::string> segments) const;
    bool same_as(const Pattern& other) const;
  };

  std::vector<Pattern> patterns_;
};

/// The decoded segments of a path, which must be text and have no `.` or `..`.
Result<std::vector<std::string>> segments_of(std::string_view path);

}  // namespace tenon::server
