// A host for a module's own tests. It boots that one module, and the test fakes all that it calls:
//
//   tenon::testing::Host host(TENON_MODULE_LIBRARY, {.fakes = [](tenon::Module& fakes) {
//     fakes.service(forecast, [](const City&, tenon::Call&) -> tenon::Result<int> { return 21; });
//   }});
//   CHECK(host.call<std::string>("tool", "weather_today", City{"Oslo"}) == "21 degrees");
//
// It carries events, bytes, streamed input, deadlines, cancellation and handles. It checks no rights and
// no schemas, and it runs no hooks: call a hook, a hint or a fragment by its kind and name instead.
#pragma once

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

#include "tenon/entry.hpp"
#include "tenon/support/file.hpp"
#include "tenon/testing/switchboard.hpp"

namespace tenon::testing {

struct Setup {
  std::string name = "module";
  /// Shaped like a settings file. The manifest's defaults are not added.
  Json settings = Json(Json::value_t::object);
  Caller caller{.audience = Audience::staff, .transport = "test"};
  /// The run context.
  Json context = Json(Json::value_t::object);
  /// Declares what the module may call, as TENON_MODULE would: other modules' services, tools and verbs,
  /// and the host's own, such as host::approve. Whatever else it calls is `not_found`.
  std::function<void(Module&)> fakes;
};

namespace detail {

/// Removed at the end, with all in it.
class ScratchFolder {
 public:
  ScratchFolder() : path_(std::filesystem::temp_directory_path() / concat("tenon-test-", random_token())) {
    std::filesystem::create_directories(path_ / "project");
    path_ = std::filesystem::canonical(path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// A base of Host, so that it is there before the Link that points into it.
struct HostParts {
  explicit HostParts(const Setup& setup) : board(setup.caller, setup.context) {}
  ScratchFolder scratch;
  Switchboard board;
};

inline const tenon_module& load_table(const std::filesystem::path& library) {
  void* loaded = ::dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* entry = loaded == nullptr ? nullptr : ::dlsym(loaded, "tenon_module_entry");
  if (entry == nullptr) throw std::runtime_error(concat("cannot load the module: ", ::dlerror()));
  return *reinterpret_cast<const tenon_module* (*)()>(entry)();
}

}  // namespace detail

/// As a Link it calls the module: call(), use(), start() and cancel(). A failed boot throws.
class Host : private detail::HostParts, public Link {
 public:
  explicit Host(const std::filesystem::path& library, const Setup& setup = {})
      : Host(detail::load_table(library), setup, std::filesystem::absolute(library).parent_path()) {}

  /// For a module that is linked into the test: Host host(*tenon_module_entry());
  explicit Host(const tenon_module& table, const Setup& setup = {}, const std::filesystem::path& folder = {})
      : HostParts(setup), Link(board.door(), 0) {
    Json given{{"name", setup.name},
               {"root", root().native()},
               {"start", root().native()},
               {"folder", (folder.empty() ? scratch.path() : folder).native()},
               {"settings", setup.settings}};
    for (const char* which : {"prefix", "settings", "state", "cache", "data"})
      given["hostFolders"][which] = (scratch.path() / which).native();
    const std::string text = dump(given);
    const tenon_bytes bytes = tenon::detail::to_abi(text);

    if (setup.fakes) {
      using tenon::detail::Booted;
      Module declared;
      setup.fakes(declared);
      board.boot(declared.describe(), Booted::invoke, Booted::destroy,
                 [&](auto* host, auto* out) { return Booted::create(setup.fakes, host, bytes, out); });
    }
    Result<Reply> described = fail(Code::internal, "it gave no answer");
    const tenon_sink sink = tenon::detail::sink_into(described);
    table.describe(&sink);
    if (!described) throw std::runtime_error(concat("describe failed: ", described.error().message));
    contributions_ = board.boot(described->json, table.invoke, table.destroy,
                                [&](auto* host, auto* out) { return table.create(host, bytes, out); });
  }

  Result<Json> tool(std::string_view name, const Json& input = Json::object()) const {
    return call("tool", name, input);
  }
  Result<Json> verb(std::string_view name, const Json& input = Json::object()) const {
    return call("verb", name, input);
  }

  /// Runs `body(Link)` as one call, which can own handles. They are released as after a success, or as
  /// after a failure if it throws.
  template <class Body>
  void within_call(Body&& body) {
    const tenon_call outer = board.open_outer_call();
    try {
      body(Link(board.door(), outer));
    } catch (...) {
      board.finish(outer, TENON_ERROR, {});
      throw;
    }
    board.finish(outer, TENON_OK, {});
  }

  /// The descriptor of one of the module's contributions, or null.
  Json descriptor(std::string_view kind, std::string_view name) const {
    for (const Json& it : contributions_) {
      if (text_of(it, "kind") == kind && text_of(it, "name") == name) return it;
    }
    return {};
  }

  /// The project root: a new, empty folder that goes away with the host.
  std::filesystem::path root() const { return scratch.path() / "project"; }
  /// What was logged so far.
  std::vector<std::string> logged() const { return board.logged(); }

 private:
  std::vector<Json> contributions_;
};

}  // namespace tenon::testing
