#include "cli/builtin/module_snapshot.hpp"

#include "common/script_sources.hpp"
#include "tenon/contracts/builds.hpp"

namespace tenon::runtime {
namespace {

Result<> build_copy(const std::filesystem::path& source, const std::filesystem::path& copy, Call& call) {
  TENON_TRY(builders, call.use(host::contributions, {std::string(builds::builder_kind)}));
  if (builders.empty()) {
    return fail(Code::unavailable, "no module is on that builds scripts",
                "Run it without a profile, and take `authoring` off modules.disabled.");
  }
  Request request{.kind = std::string(builds::builder_kind),
                  .name = std::string(text_of(builders.front(), "name")),
                  .input = encode(builds::Building{source, copy}),
                  .options = {.module = std::string(text_of(builders.front(), "module"))}};
  request.on_event = [&](const Json& event, std::string_view bytes) { call.emit(event, bytes); };
  TENON_CHECK(call.call(std::move(request)));
  return {};
}

}  // namespace

Json parsed_leniently(std::string text) {
  return parse_json(decode_text(std::move(text)), "", {.comments = true}).value_or(Json());
}

Result<ModuleSnapshot> ModuleSnapshot::take(const std::filesystem::path& source) {
  const bool is_one_file = is_script_file(source);
  TENON_TRY(manifest, is_one_file ? manifest_text(source) : read_file(source / "module.json"));
  const bool is_built = is_one_file || awaits_description(parsed_leniently(manifest));
  TENON_TRY(content, source_content(source, is_built));
  return ModuleSnapshot{source, std::move(manifest), std::move(content), is_built};
}

Result<> ModuleSnapshot::give_trust(const std::filesystem::path& state_folder, Call& call) const {
  const TrustStore store(state_folder);
  const auto copy = built_copy_of(source, state_folder);
  std::error_code ignored;
  if (!is_built) std::filesystem::remove_all(copy, ignored);
  if (is_built && (store.of(source, content) != Trust::given || !exists(copy / "module.json", ignored))) {
    TENON_CHECK(build_copy(source, copy, call));
    if (source_content(source, true) != content) {
      std::filesystem::remove_all(copy, ignored);
      return fail(Code::conflict, "it changed while it was being built", "Run `tenon trust` again.");
    }
  }
  TENON_CHECK(store.give(source, content));
  return store.give(source / "module.json", manifest);
}

Result<> revoke_trust(const TrustStore& store, const std::filesystem::path& source) {
  return store.revoke(source / "module.json").and_then([&] { return store.revoke(source); });
}

}  // namespace tenon::runtime
