// `tenon module dev`: builds, and builds again after each change.
#include "building/build.hpp"
#include "common/script_sources.hpp"
#include "common/watchers.hpp"
#include "verbs.hpp"

namespace tenon::authoring {
namespace {

struct DevInput {
  std::optional<std::string> dir;
  bool test = false;
  static constexpr auto fields = tenon::fields(
      field("dir", &DevInput::dir,
            "The module's source; by default this folder, or else all of .tenon/modules")
          .positional()
          .path(),
      field("test", &DevInput::test, "Run its tests too, and keep the last build while they fail"));
};

/// The sources that one command watches, and what it last saw of each.
class Watch {
 public:
  Watch(Call& call, fs::path watched, BuildOptions options)
      : call_(call), watched_(std::move(watched)), options_(options) {}

  /// With `at_rest`, it builds only what looks as it did the last time too.
  void build_changed(bool at_rest) {
    for (const fs::path& source : sources()) {
      // Taken before the build, so that a change during one starts the next.
      const ChangeTimes now = change_times(source);
      const bool rests = std::exchange(seen_[source], now) == now;
      if ((rests || !at_rest) && std::exchange(built_[source], now) != now) build_and_tell(source);
    }
  }
  bool is_in_motion() const { return seen_ != built_; }

 private:
  fs::path own_modules() const { return call_.instance().root() / project_modules_folder; }

  std::vector<fs::path> sources() const {
    if (watched_ != own_modules()) return {watched_};
    std::vector<fs::path> found;
    std::error_code fault;
    for (fs::directory_iterator it(watched_, fault), end; !fault && it != end; it.increment(fault)) {
      if (!is_by_product(it->path(), false) &&
          (is_script_file(it->path()) || is_present(it->path() / "module.json")))
        found.push_back(it->path());
    }
    return found;
  }

  /// The host builds a project's own module as it trusts it.
  Result<Json> build_one(const fs::path& path) {
    TENON_TRY(source, Source::open(path));
    if (path.parent_path() != own_modules() || source.system == BuildSystem::cmake ||
        source.system == BuildSystem::cargo)
      return build(call_, source, options_).map([&] {
        return Json{{"name", source.name}, {"folder", source.dist}};
      });
    Request request{.kind = "verb", .name = "trust", .input = Json{{"edited", path.native()}}};
    request.on_event = [&](const Json& event, std::string_view bytes) { call_.emit(event, bytes); };
    TENON_TRY(reply, call_.call(std::move(request)));
    if (!reply.json["allows"].empty()) call_.print_error(reply.bytes);
    return Json{{"name", source.name}, {"folder", path.native()}};
  }

  void build_and_tell(const fs::path& path) {
    if (auto built = build_one(path)) {
      built->update({{"type", "built"}, {"message", concat("Built ", text_of(*built, "folder"))}});
      call_.emit(*built);
    } else if (const Error& error = built.error(); !call_.cancelled()) {
      call_.emit({{"type", "failed"},
                  {"error", error_to_json(error)},
                  {"message", concat("error: ", error.message, "\nhint: ", error.hint)}});
    }
  }

  Call& call_;
  const fs::path watched_;
  const BuildOptions options_;
  std::map<fs::path, ChangeTimes> seen_;
  std::map<fs::path, ChangeTimes> built_;
};

Result<> develop(const DevInput& input, Call& call) {
  const fs::path own = call.instance().root() / project_modules_folder;
  TENON_TRY(path, named_source(call, input.dir));
  if (!input.dir && !is_present(path / "module.json") && is_present(own)) path = own;
  const bool is_projects = path == own || path.parent_path() == own;
  TENON_TRY(source, is_projects ? Source{} : Source::open(path));
  const bool is_quick = is_projects || source.system == BuildSystem::script;
  // A host waits for a script's build, so that the next call has the edit. A compiler would hold it too long.
  TENON_TRY(hosts, is_quick ? watchers::Listener::open(call.instance().host_folder("state"),
                                                       is_projects ? own : source.dist.parent_path())
                            : nullptr);
  const std::string way =
      is_projects ? "Each edit is trusted, and live at the next call."
                  : concat("A host takes up each build with\n  TENON_MODULE_PATH=",
                           source.dist.parent_path().native(), " TENON_MODULES_WORKERS=", source.name);
  call.emit({{"type", "watching"}, {"message", concat("Watching ", path.native(), " until Ctrl-C. ", way)}});

  const Wakeup stop;
  const auto cancellation = call.on_cancel([&] { stop.raise(); });
  Watch watch(call, path, {.test = input.test});
  std::array<pollfd, 2> watched{{{stop.descriptor(), POLLIN}, {hosts ? hosts->descriptor() : -1, POLLIN}}};
  // Looking costs little in a module's few files, and unlike inotify it works on every file system.
  for (bool first = true; watched[0].revents == 0; first = false) {
    {
      const auto waiting = hosts ? hosts->take_waiting() : std::vector<Descriptor>();
      watch.build_changed(!first && waiting.empty());
    }
    wait_for_any(watched, Deadline(std::chrono::milliseconds(watch.is_in_motion() ? 50 : 200)));
  }
  return {};
}

}  // namespace

void add_dev_verb(Module& module) {
  module.verb("module dev", "Build a module again after each change", develop).output(Output::events);
}

}  // namespace tenon::authoring
