#include "kernel/dispatch/routes.hpp"

#include "tenon/support/glob.hpp"

namespace tenon::runtime {
namespace {

constexpr std::uint32_t default_hook_timeout_ms = 5000;

/// Reads a broken manifest's hooks too. What cannot be read of one counts as guarding more.
std::vector<Hook> hooks_in(const Registry& registry) {
  std::vector<Hook> hooks;
  for (const Entry* entry : registry.all("hook")) {
    if (entry->module->state() == State::disabled) continue;
    const Json descriptor = parse_json(entry->contribution->detail).value_or(Json());
    hooks.push_back(
        {entry, decode<HookMatch>(member(descriptor, "match")).value_or(HookMatch{}),
         text_of(descriptor, "stage") != "result", is_true(descriptor, "required"),
         std::chrono::milliseconds(
             decode<std::uint32_t>(member(descriptor, "timeoutMs")).value_or(default_hook_timeout_ms))});
  }
  return hooks;
}

bool applies_to(const HookMatch& match, const Entry& entry, const Json& descriptor) {
  const auto covers = [&](std::string_view kind, std::string_view name) {
    return !name.empty() && has(match.kinds, kind) &&
           std::ranges::any_of(match.names,
                               [&](const std::string& glob) { return name_matches(glob, name); });
  };
  if (match.changing_only && is_true(descriptor, "readOnly")) return false;
  // The library's own name counts too, or booting a module under another would get round its guards.
  const char* twin_kind = entry.kind() == "verb" ? "tool" : "verb";
  return covers(entry.kind(), entry.name) || covers(entry.kind(), entry.contribution->name) ||
         covers(twin_kind, text_of(descriptor, "twin")) || covers(twin_kind, entry.contribution->twin);
}

std::string squashed(const std::string& name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  return letters;
}

Verdict listing_of(const SettingsView& settings, const Entry& entry, const Json& descriptor) {
  const std::string tool(entry.kind() == "tool"   ? entry.name
                         : entry.kind() == "verb" ? text_of(descriptor, "twin")
                                                  : "");
  const Json& lists = member(member(settings.values, "permissions"), "tools");
  for (const Decision decision : {Decision::deny, Decision::ask, Decision::allow}) {
    const std::string setting = concat("permissions.tools.", name_of(decision));
    for (const Json& glob : member(lists, name_of(decision))) {
      // A rule that restricts holds for `writeFile` and `write-file` too.
      const bool misspelt = decision != Decision::allow && !tool.empty() &&
                            !contains(glob.get<std::string>(), "*") &&
                            name_matches(squashed(glob), squashed(tool));
      if (!misspelt && !applies_to({.names = {glob}, .kinds = {"tool"}}, entry, descriptor)) continue;
      return {decision,
              concat(entry.name, " is listed under ", setting, ", as '", glob.get<std::string>(), "'"),
              "Work without it, or ask the user to change that setting."};
    }
  }
  return {};
}

bool marks_a_path(const Json& schema) {
  return schema.is_structured() &&
         (text_of(schema, "format") == "path" || std::ranges::any_of(schema, marks_a_path));
}

Result<std::optional<schema::Schema>> compile_part(const Entry& entry, const Json& descriptor,
                                                   const char* key) {
  if (!descriptor.contains(key)) return std::nullopt;
  auto compiled =
      schema::Schema::compile(descriptor[key], {.checks_formats = std::string_view(key) == "inputSchema"});
  if (compiled) return std::move(*compiled);
  return fail(Code::internal,
              concat("module '", entry.module->name, "': the ", key, " of its ", entry.kind(), " '",
                     entry.name, "': ", compiled.error().message),
              compiled.error().hint);
}

}  // namespace

Result<const Route*> Routes::of(const Registry& registry, const SettingsView& settings, const Entry& entry) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t revision = registry.revision();
  const Route* known =
      entry.route != nullptr && entry.route->latest != nullptr ? entry.route->latest : entry.route;
  if (known != nullptr && known->revision == revision) return known;
  Route route = known != nullptr ? *known : Route();
  route.guards = route.result_hooks = {};
  // The host's services decode their own input, and most runs use one.
  if (known == nullptr && (!entry.module->is_host() || entry.kind() != "service")) {
    TENON_TRY(descriptor, registry.descriptor(entry));
    TENON_TRY(input, compile_part(entry, descriptor, "inputSchema"));
    // A verb's only documents its result, which a person should see whatever its form.
    TENON_TRY(output,
              entry.kind() == "verb" ? std::nullopt : compile_part(entry, descriptor, "outputSchema"));
    route = {std::move(descriptor), std::move(input), std::move(output)};
    route.needs_approval = is_true(route.descriptor, "needsApproval");
    route.listed = listing_of(settings, entry, route.descriptor);
    route.drains = is_true(route.descriptor, "drains");
    route.takes_paths = (entry.kind() == "tool" || entry.kind() == "verb") &&
                        marks_a_path(member(route.descriptor, "inputSchema"));
  }
  // No hook sees the host's own verbs, so a broken guard cannot block the commands that diagnose it.
  if (!entry.module->is_host() && entry.kind() != "hook") {
    if (!hooks_.contains(revision)) hooks_[revision] = hooks_in(registry);
    for (const Hook& hook : hooks_[revision]) {
      if (applies_to(hook.match, entry, route.descriptor))
        (hook.guard ? route.guards : route.result_hooks).push_back(&hook);
    }
  }
  route.revision = revision;
  return (known != nullptr ? entry.route->latest : entry.route) = &routes_.emplace_back(std::move(route));
}

}  // namespace tenon::runtime
