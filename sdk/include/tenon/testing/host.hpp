// A host for a module's own tests. It boots that one module. What it calls is a fake, or a shipped module:
//
//   tenon::testing::Host host(TENON_MODULE_LIBRARY, {.fakes = [](tenon::Module& fakes) {
//     fakes.service(forecast, [](const City&, tenon::Call&) -> tenon::Result<int> { return 21; });
//   }});
//   CHECK(host.call<std::string>("tool", "weather_today", City{"Oslo"}) == "21 degrees");
//
//   tenon::testing::Host host(TENON_MODULE_LIBRARY, {.modules = {"db", "jobs"}});  // with a scratch database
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
  /// Shipped modules to boot, with those that they require. A fake goes before them. With any, the module has
  /// the name and the contributions of its manifest.
  std::vector<std::string> modules{};
  /// The Tenon that has them. tenon_add_module_test() sets this.
#ifdef TENON_TEST_PREFIX
  std::filesystem::path prefix = TENON_TEST_PREFIX;
#else
  std::filesystem::path prefix{};
#endif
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

inline Json load_manifest(const std::filesystem::path& folder) {
  auto manifest =
      read_file(folder / "module.json").and_then([](const auto& text) { return parse_json(text); });
  if (!manifest) throw std::runtime_error(manifest.error().message);
  return std::move(*manifest);
}

inline void add_defaults(Json& settings, const Json& properties) {
  for (const auto& [name, schema] : properties.items()) {
    if (schema.contains("default") && !settings.contains(name)) settings[name] = schema["default"];
    if (!schema.contains("properties")) continue;
    add_defaults(*settings.emplace(name, Json::object()).first, schema["properties"]);
  }
}

}  // namespace detail

/// As a Link it calls the module: call(), use(), start() and cancel(). A failed boot throws.
class Host : private detail::HostParts, public Link {
 public:
  explicit Host(const std::filesystem::path& library, const Setup& setup = {})
      : Host(detail::load_table(library), setup, std::filesystem::absolute(library).parent_path()) {}

  /// For a module that is linked into the test: Host host(*tenon_module_entry());
  explicit Host(const tenon_module& table, const Setup& setup = {}, const std::filesystem::path& folder = {})
      : HostParts(setup), Link(board.door(), 0), name_(setup.name) {
    if (!setup.modules.empty()) boot_declared("host", setup, [this](Module& own) { declare_services(own); });
    for (const std::string& name : setup.modules) boot_shipped(name, setup);
    if (setup.fakes) boot_declared("fakes", setup, setup.fakes);
    if (!setup.modules.empty() && !folder.empty()) {
      const Json manifest = detail::load_manifest(folder);
      name_ = text_of(manifest, "name");
      board.add_descriptors(name_, member(manifest, "contributions"));
    }
    boot_table(name_, table, setup_for(name_, folder, setup.settings, setup));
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
    for (Json& it : board.descriptors_of(kind)) {
      if (text_of(it, "module") != name_ || text_of(it, "name") != name) continue;
      it.erase("module");
      return it;
    }
    return {};
  }

  /// The project root: a new, empty folder that goes away with the host.
  std::filesystem::path root() const { return scratch.path() / "project"; }
  /// What was logged so far.
  std::vector<std::string> logged() const { return board.logged(); }

 private:
  std::string setup_for(const std::string& name, const std::filesystem::path& folder, const Json& settings,
                        const Setup& setup) const {
    Json given{{"name", name},
               {"root", root().native()},
               {"start", root().native()},
               {"folder", (folder.empty() ? scratch.path() : folder).native()},
               {"settings", settings}};
    for (const char* which : {"prefix", "settings", "state", "cache", "data"})
      given["hostFolders"][which] = (scratch.path() / which).native();
    if (!setup.modules.empty()) given["hostFolders"]["prefix"] = setup.prefix.native();
    return dump(given);
  }

  void boot_table(const std::string& name, const tenon_module& table, const std::string& setup) {
    Result<Reply> described = fail(Code::internal, "it gave no answer");
    const tenon_sink sink = tenon::detail::sink_into(described);
    table.describe(&sink);
    if (!described) throw std::runtime_error(concat("describe failed: ", described.error().message));
    board.boot(name, described->json, table.invoke, table.destroy,
               [&](auto* host, auto* out) { return table.create(host, tenon::detail::to_abi(setup), out); });
  }

  void boot_declared(const std::string& name, const Setup& setup,
                     const std::function<void(Module&)>& define) {
    using tenon::detail::Booted;
    const std::string text = setup_for(setup.name, {}, setup.settings, setup);
    Module declared;
    define(declared);
    board.boot(name, declared.describe(), Booted::invoke, Booted::destroy, [&](auto* host, auto* out) {
      return Booted::create(define, host, tenon::detail::to_abi(text), out);
    });
  }

  void boot_shipped(const std::string& name, const Setup& setup) {
    if (has(shipped_, name)) return;
    shipped_.push_back(name);
    const auto folder = setup.prefix / "lib/tenon/modules" / name;
    const Json manifest = detail::load_manifest(folder);
    for (const Json& required : member(manifest, "requires")) {
      const auto text = required.get<std::string>();
      boot_shipped(text.substr(0, text.find_first_of(" @")), setup);
    }
    Json settings = setup.settings;
    detail::add_defaults(settings, member(manifest, "settings"));
    board.add_descriptors(name, member(manifest, "contributions"));
    boot_table(name, detail::load_table(folder / text_of(manifest, "library")),
               setup_for(name, folder, settings, setup));
  }

  /// What shipped modules need of a host.
  void declare_services(Module& own) const {
    own.service(host::contributions, [this](const host::Kind& wanted, Call&) -> Result<std::vector<Json>> {
      return board.descriptors_of(wanted.kind);
    });
    own.service(host::revision, [](const Nothing&, Call&) -> Result<std::uint64_t> { return 1; });
    own.service(host::validate, [](const host::Validation&, Call&) -> Result<> { return {}; });
    own.service(host::mask, [](const host::Masked&, Call&) -> Result<> { return {}; });
  }

  std::string name_;
  std::vector<std::string> shipped_;
};

}  // namespace tenon::testing
