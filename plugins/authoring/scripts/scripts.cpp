#include "scripts.hpp"

#include <future>

#include "common/confinement.hpp"
#include "common/descriptors.hpp"
#include "common/script_link.hpp"
#include "confined_run.hpp"
#include "language.hpp"

namespace tenon::scripts {
namespace {

enum class Language : std::uint8_t { python, node, other };

Language language_of(const fs::path& entry) {
  if (entry.extension() == ".py") return Language::python;
  return has(std::array{".ts", ".mts", ".js", ".mjs", ".cjs"}, entry.extension().native()) ? Language::node
                                                                                           : Language::other;
}

Result<Script> script_in(const fs::path& folder, const Json& manifest, const Instance& instance) {
  const auto name = text_of(manifest, "script");
  std::error_code absent;
  const fs::path entry = fs::canonical(folder / name, absent);
  if (absent || !lies_in(entry.native(), fs::canonical(folder, absent).native())) {
    return fail(Code::validation, concat("its script ", name, " is not in its folder"),
                "Keep it beside module.json, and name it there as \"script\".");
  }
  const fs::path sdk = instance.host_folder("prefix") / TENON_DATA_FOLDER / "sdk";
  return Script{fs::canonical(folder), entry,
                sdk / (language_of(entry) == Language::python ? "python" : "node")};
}

/// A worker has only the system's PATH, so the user's own programs are found here and shown to it.
Result<builds::Launch> find_programs(const Json& commands, const Instance& instance) {
  builds::Launch launch;
  for (const Json& command : items_of(commands)) {
    const std::string name = command["command"][0];
    if (contains(name, "/") || launch.programs.contains(name)) continue;
    // A version manager's shim would not work in a worker.
    auto found = find_program(name, confinement::system_path);
    if (!found) found = find_users_program(instance, name);
    if (!found) {
      return fail(
          Code::unavailable,
          concat("its command '", text_of(command, "name"), "' needs ", name, ", which is not installed"),
          concat("Install ", name, ", and put it on the PATH. For a file of the module's own, write ./", name,
                 '.'));
    }
    const std::string real = fs::canonical(*found);
    launch.programs[name] = lies_in(*found, "/usr") || lies_in(*found, "/bin") ? *found : real;
    launch.readable.push_back(real);
  }
  return launch;
}

/// The link's first request is `describe`, and there is no second.
Result<Json> describe(const builds::Launch& launch, const std::string& folder, Call& call) {
  TENON_TRY(ends, make_sockets(SOCK_STREAM));
  TENON_CHECK(write_all(ends[0].get(), frame_of({{"op", "describe"}, {"id", 1}}), "the link"));
  auto answer = std::async(std::launch::async, [link = ends[0].get()]() -> Result<std::optional<Message>> {
    FrameReader frames;
    std::string buffer(65536, '\0');
    for (auto next = frames.next();; next = frames.next()) {
      if (!next || (*next && (*next)->op() == "reply")) {
        ::shutdown(link, SHUT_RDWR);
        return next;
      }
      if (*next) continue;
      const auto count = TEMP_FAILURE_RETRY(::read(link, buffer.data(), buffer.size()));
      if (count <= 0) return std::nullopt;
      frames.feed({buffer.data(), static_cast<std::size_t>(count)});
    }
  });
  const auto ran = run_confined(launch, {.folder = folder, .link = ends[1].get()}, call);
  ends[1].close();
  TENON_TRY(reply, answer.get());
  TENON_CHECK(ran);
  if (!ran->err.empty()) call.print_error(ran->err);
  if (!reply) {
    return fail(Code::validation,
                concat("its script ended with status ", ran->status, " before it described itself"),
                "Correct what it printed on stderr. At its top level it should only declare.");
  }
  TENON_TRY(description, parse_json(reply->json, "its description"));
  if (reply->status() < 0) return fail(error_from_json(description));
  return Json{{"abi", {TENON_ABI_MAJOR, TENON_ABI_LEVEL}},
              {"contributions", member(description, "contributions")}};
}

}  // namespace

Result<builds::Launch> prepare(const builds::Scripted& module, Call& call) {
  if (module.manifest.contains("commands"))
    return find_programs(module.manifest["commands"], call.instance());
  TENON_TRY(script, script_in(module.folder, module.manifest, call.instance()));
  const Language language = language_of(script.entry);
  if (language == Language::other) return builds::Launch{{script.entry}};
  return language == Language::python ? launch_python(script, call) : launch_node(script, call);
}

Result<Json> complete(const builds::Completing& module, Call& call) {
  TENON_TRY(script, script_in(module.folder, module.manifest, call.instance()));
  const Language language = language_of(script.entry);
  if (language == Language::python) TENON_CHECK(complete_python(script, module.earlier, call));
  if (language == Language::node) TENON_CHECK(complete_node(script, module.earlier, call));
  TENON_TRY(launch, prepare({module.folder, module.manifest}, call));
  return describe(launch, script.folder, call);
}

}  // namespace tenon::scripts
