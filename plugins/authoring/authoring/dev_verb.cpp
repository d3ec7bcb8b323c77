// `tenon module dev`: builds, and builds again after each change.
#include "building/build.hpp"
#include "tenon/support/process.hpp"
#include "verbs.hpp"

namespace tenon::authoring {
namespace {

struct DevInput {
  std::optional<std::string> dir;
  bool test = false;
  static constexpr auto fields = tenon::fields(
      field("dir", &DevInput::dir, "The module's source folder; by default this one").positional().path(),
      field("test", &DevInput::test, "Run its tests too, and keep the last build while they fail"));
};

/// Until the sources differ from `known` and have come to rest. False means that `stop` came first.
/// Looking costs little in a module's few files, and unlike inotify it works on every file system.
bool wait_for_change(const fs::path& folder, ChangeTimes& known, const Wakeup& stop) {
  std::array<pollfd, 1> watched{{{stop.descriptor(), POLLIN}}};
  for (bool changed = false;
       !wait_for_any(watched, Deadline(std::chrono::milliseconds(changed ? 50 : 200)));) {
    ChangeTimes now = change_times(folder);
    if (now == known && changed) return true;
    changed = now != known;
    known = std::move(now);
  }
  return false;
}

void build_and_tell(Call& call, const fs::path& folder, BuildOptions options) {
  const auto source = Source::open(folder);
  const auto built = source.and_then([&](const Source& it) { return build(call, it, options); });
  if (built) {
    const std::string dist = source->dist();
    call.emit(
        {{"type", "built"}, {"name", source->name}, {"folder", dist}, {"message", concat("Built ", dist)}});
  } else if (!call.cancelled()) {
    const Error& error = built.error();
    call.emit({{"type", "failed"},
               {"error", error_to_json(error)},
               {"message", concat("error: ", error.message, "\nhint: ", error.hint)}});
  }
}

Result<> develop(const DevInput& input, Call& call) {
  TENON_TRY(source, named_folder(call, input.dir).and_then(Source::open));
  call.emit({{"type", "watching"},
             {"message",
              concat("Watching ", source.folder.native(), " until Ctrl-C. A host takes up each build with\n",
                     "  TENON_MODULE_PATH=", source.dist().parent_path().native(),
                     " TENON_MODULES_WORKERS=", source.name)}});
  const Wakeup stop;
  const auto watch = call.on_cancel([&] { stop.raise(); });
  // Taken before each build, so that a change during one starts the next.
  ChangeTimes known = change_times(source.folder);
  do {
    build_and_tell(call, source.folder, {.test = input.test});
  } while (wait_for_change(source.folder, known, stop));
  return {};
}

}  // namespace

void add_dev_verb(Module& module) {
  module.verb("module dev", "Build a module again after each change", develop).output(Output::events);
}

}  // namespace tenon::authoring
