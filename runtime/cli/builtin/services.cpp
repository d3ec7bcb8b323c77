// The services of tenon/contracts/host.hpp, locked_bundles.hpp and stale_settings.hpp, but for host.command.

#include "cli/builtin/contributions.hpp"
#include "common/side_thread.hpp"
#include "kernel/agents_md/gather.hpp"
#include "tenon/contracts/locked_bundles.hpp"
#include "tenon/contracts/stale_settings.hpp"
#include "tenon/support/glob.hpp"

namespace tenon::runtime {
namespace {

Viewer viewer_of(const Call& call) {
  const auto own = kernel_of(call).dispatcher.find(call.id());
  return own ? own->frame->viewer() : Viewer();
}

/// The call whose handler is using the service.
Result<CallPointer> using_call(const Call& call) {
  const auto own = kernel_of(call).dispatcher.find(call.id());
  if (own && own->parent) return own->parent;
  return fail(Code::unavailable, "nobody is there to ask outside a call", "Ask from within a handler.");
}

/// A pattern covers what is below a folder that it matches. One without a slash matches at any depth.
bool hint_covers(std::string_view pattern, std::string_view path) {
  const bool anywhere = !contains(trim(pattern, "/"), "/") && !pattern.starts_with('/');
  return Glob(concat(anywhere ? "**/" : "", pattern, "/**")).matches(path);
}

Result<host::Hint> find_hint(const host::HintQuery& query, Call& call) {
  Kernel& kernel = kernel_of(call);
  kernel.booter.boot_dynamic("roHint");
  for (const Entry* entry : kernel.registry.usable("roHint", viewer_of(call))) {
    const Contribution& it = *entry->contribution;
    if (!hint_covers(it.detail, query.path)) continue;
    const std::string module(entry->module->name);
    const auto hint =
        it.handler ? call.call<std::optional<std::string>>("roHint", entry->name, query, {.module = module})
                   : std::optional<std::string>(it.text);
    if (!hint) kernel.log.write(TENON_LOG_WARNING, module, concat("its hint failed: ", hint.error().message));
    if (hint && !hint->value_or("").empty()) return host::Hint{*hint, module};
  }
  return {};
}

Result<> validate_value(const host::Validation& input, Call& /*call*/) {
  TENON_TRY(compiled, schema::Schema::compile(input.schema, {.checks_formats = true}));
  if (compiled.accepts(input.value)) return {};
  return fail(schema::to_error(compiled.check(input.value), "invalid value"));
}

/// As a Reply, since a vector would be copied.
Result<Reply> list_contributions(const host::Kind& input, Call& call) {
  Kernel& kernel = kernel_of(call);
  const std::string& kind = input.kind;
  // A consumer learns of a missing library when it calls; a model must not be offered such a tool.
  const bool is_callable = kind == "tool" || kind == "verb";
  if (is_callable) kernel.catalog.check_libraries();
  if (kernel.booter.boot_dynamic(kind) && (input.demanding ? !input.demanding->empty() : is_callable))
    TENON_CHECK(
        kernel.dispatcher.demand({input.demanding}, kernel.dispatcher.find(call.id()), viewer_of(call)));
  Json descriptors = Json::array();
  for (const Entry* entry : kernel.registry.usable(kind, viewer_of(call))) {
    TENON_TRY(descriptor, kernel.registry.descriptor(*entry));
    if (entry->module->state() != State::booted && is_true(descriptor, host::once_booted_mark)) continue;
    if (input.with_origins && !entry->contribution->handler)
      descriptor["moduleFolder"] = entry->module->folder().native();
    if (input.with_origins && entry->is_built_in()) descriptor["builtIn"] = true;
    descriptors.push_back(std::move(descriptor));
  }
  return Reply{std::move(descriptors)};
}

Result<> declare_later(Json added, Call& call) {
  Kernel& kernel = kernel_of(call);
  const auto own = kernel.dispatcher.find(call.id());
  Module* module =
      own && own->from != nullptr ? module_named(kernel.catalog.by_name(), own->from->name) : nullptr;
  const Running* running =
      module != nullptr && module->state() == State::booted ? module->running.load() : nullptr;
  // An instance that a reload has replaced would declare what its successor has no handler for.
  if (running == nullptr || running->host != own->maker || !member(added, "contributions").is_array())
    return fail(Code::conflict, "only a module that is in use can declare contributions",
                "Call declare_later() from a handler.");
  return kernel.registry.add(*module, std::move(added["contributions"]));
}

Result<> boot_soon(const host::ModuleName& input, Call& call) {
  Kernel& kernel = kernel_of(call);
  Module* module = module_named(kernel.catalog.by_name(), input.module);
  if (module == nullptr)
    return fail(Code::not_found, concat("no module is named '", input.module, "'"),
                "See `tenon module list`.");
  if (module->state() != State::ready) return {};
  std::vector wanted{module};
  for (const Need& need : module->needs) {
    if (!need.optional) wanted.push_back(need.module);
  }
  kernel.dispatcher.detach([&kernel, wanted, busy = ::sched_getcpu()] {
    leave_core(busy);
    kernel.booter.boot(wanted);
  });
  std::this_thread::yield();
  return {};
}

}  // namespace

void add_services(tenon::Module& module) {
  module.service(host::contributions, list_contributions);
  module.service(host::declare, declare_later);
  module.service(host::boot_soon, boot_soon);
  module.service(host::agents_md,
                 [](const host::AgentsMdRequest& input, Call& call) -> Result<host::AgentsMd> {
                   return kernel_of(call).agents_md.generate(call, {.reader = viewer_of(call),
                                                                    .budget = input.budget,
                                                                    .project_files = input.project_files,
                                                                    .tools = input.tools,
                                                                    .verbs = input.verbs});
                 });
  module.service(host::revision, [](const Nothing& /*input*/, Call& call) -> Result<std::uint64_t> {
    return kernel_of(call).registry.revision();
  });
  module.service(host::stale_settings, [](const Nothing& /*input*/, Call& call) {
    return files_changed_since(kernel_of(call).settings.layers(), kernel_of(call).places);
  });
  module.service(host::ro_hint, find_hint);
  module.service(host::validate, validate_value);
  module.service(host::check_bundles,
                 [](const Nothing& /*input*/, Call& call) { return call.state<LockedBundles*>()->check(); });
  module.service(host::ask, [](const Json& question, Call& call) -> Result<Reply> {
    TENON_TRY(asking, using_call(call));
    // What a person approves must be what the host says it is.
    if (has(std::array{"approval", "readFile", "resolvePath"}, text_of(question, "type"))) {
      return fail(Code::forbidden,
                  concat("only the host asks questions of the type ", text_of(question, "type")),
                  "Use host.approve.");
    }
    return kernel_of(call).dispatcher.ask(*asking, question);
  });
  module.service(host::approve, [](const host::Approval& approval, Call& call) -> Result<> {
    TENON_TRY(asking, using_call(call));
    return kernel_of(call).dispatcher.approve(*asking, approval).map([](host::Approved /*how*/) {});
  });
  module.service(host::approve_for_project,
                 [](host::Approval approval, Call& call) -> Result<host::Approved> {
                   TENON_TRY(asking, using_call(call));
                   if (!approval.details || !approval.details->is_object()) approval.details = Json::object();
                   (*approval.details)["forProject"] = true;
                   return kernel_of(call).dispatcher.approve(*asking, approval);
                 });
  module.service(host::mask, [](const host::Masked& given, Call& call) -> Result<> {
    kernel_of(call).log.secrets.add(given.value);
    return {};
  });
}

}  // namespace tenon::runtime
