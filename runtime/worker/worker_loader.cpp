#include "worker/worker_loader.hpp"

#include "worker/worker_process.hpp"

namespace tenon::runtime {
namespace {

/// A link that has taken a path's place since would lead a new worker elsewhere.
Result<> check_unmoved(const Permissions& permissions) {
  for (const auto& path : permissions.read) {
    if (without_links(path) == path) continue;
    return fail(Code::forbidden, concat(path, ", which it may reach, has become a link"), "Remove the link.");
  }
  return {};
}

bool writes_in(const std::string& root, const Permissions& permissions) {
  return std::ranges::any_of(
      permissions.write, [&](const std::string& path) { return lies_in(path, root) || lies_in(root, path); });
}

/// What a hook or a listener writes, such as a log, is no part of the work that it watches.
Result<> tell_the_gate(Dispatcher& dispatcher, tenon_call id) {
  const auto call = dispatcher.find(id);
  if (!call || !has(std::array{"tool", "verb", "service"}, call->entry->kind())) return {};
  TENON_TRY(gate, dispatcher.enforcer_of(host::worker_call_kind));
  TENON_CHECK(dispatcher.call_enforcer(*gate, call,
                                       encode(host::CalledWorker{std::string(call->entry->module->name)})));
  return {};
}

}  // namespace

Result<WorkerPlan> Recipes::plan_for(const WorkerNeeds& needs) const {
  TENON_TRY(plan, plan_worker(needs, places_, environment_));
  if (plan.gated) {
    const auto kind = plan.landlock ? landlock::worker_gate_kind : host::worker_gate_kind;
    TENON_TRY(gate, dispatcher_.enforcer_of(kind).map_error([](Error error) {
      error.message = concat("the path rules cannot be applied to it: ", error.message);
      return error;
    }));
    const auto open_gate = [this, entry = gate](const auto& worker) {
      return dispatcher_.call_enforcer(*entry, nullptr, encode(worker)).map([](const Json& /*none*/) {});
    };
    plan.open_gate = open_gate;
    if (plan.landlock) plan.landlock->open_gate = open_gate;
  }
  if (plan.brokered) {
    TENON_TRY(broker, dispatcher_.enforcer_of(network::worker_network_kind).map_error([](Error error) {
      error.message = concat("it cannot reach its hosts: ", error.message);
      return error;
    }));
    plan.attach = [this, entry = broker](const network::Attaching& worker) {
      return dispatcher_.call_enforcer(*entry, nullptr, encode(worker)).and_then(decode<network::Attached>);
    };
  }
  return std::move(plan);
}

Result<std::string> Recipes::try_a_worker() const {
  const Json manifest = Json::object();
  const Permissions none;
  TENON_TRY(plan, plan_for({.name = "host",
                            .folder = places_.prefix / TENON_LIBEXEC_FOLDER,
                            .manifest = manifest,
                            .permissions = none,
                            .settings = member(settings_.own().values, "modules"),
                            .launch = builds::Launch()}));
  TENON_TRY(control, SocketPair::make(SOCK_SEQPACKET, {}));
  TENON_TRY(channel, SocketPair::make(SOCK_STREAM, {}));
  TENON_TRY(process, WorkerProcess::start(plan, control.far.get(), channel.far.get()));
  TENON_CHECK(process.stop_and_confirm());
  if (plan.landlock) return "Landlock and seccomp confine workers, since user namespaces are not available";
  return plan.bubblewrap.empty() ? "a worker starts"
                                 : concat("bubblewrap confines workers (", plan.bubblewrap, ')');
}

Result<Proxy::Recipe> Recipes::of(const Module& module, const Installed& build,
                                  const Result<Json>& document) const {
  TENON_CHECK(document);
  TENON_TRY(permissions, permissions_.of(module));
  const auto may_start = [this, &module, held = permissions] {
    return check_trusted(module).and_then([&] { return check_unmoved(*held); });
  };
  TENON_CHECK(check_unmoved(*permissions));
  WorkerNeeds needs{module.name, build.folder(), *document, *permissions,
                    member(settings_.own().values, "modules")};
  for (const Layer& layer : settings_.layers()) needs.settings_files.push_back(layer.file);
  needs.confined = module.confined;
  if (build.manifest.runs_programs) {
    TENON_CHECK(check_trusted(module));
    TENON_TRY(runner, dispatcher_.enforcer_of(builds::runner_kind));
    const builds::Scripted scripted{without_links(build.folder()), *document};
    TENON_TRY(launch,
              dispatcher_.call_enforcer(*runner, nullptr, encode(scripted)).and_then(decode<builds::Launch>));
    needs.launch = std::move(launch);
  }
  TENON_TRY(plan, plan_for(needs));
  TENON_TRY(setup, setups_.of(module, plan.folder));
  const auto may_create = [&manifest = build.manifest, &document](const std::string& description) {
    // To describe itself at each start would take a script longer than all the rest.
    const bool known = manifest.runs_programs || fingerprint(description) == manifest.code_fingerprint;
    return known ? Result<>() : check_fresh(document, description);
  };
  Proxy::Recipe recipe{std::move(plan), std::move(setup), may_start, may_create};
  if (recipe.plan.gated && writes_in(places_.root, *permissions))
    recipe.before_call = [this](tenon_call id) { return tell_the_gate(dispatcher_, id); };
  return recipe;
}

Result<> WorkerLoader::create(Running& running, const Accept& accept) {
  const Module& module = running.module;
  TENON_TRY(recipe, recipes_.of(module, *module.installed, module.document()));
  std::unique_lock lock(mutex_);
  Proxy& proxy = proxies_.emplace_back(running.host);
  lock.unlock();
  running.table = &Proxy::table();
  running.instance = &proxy;
  return proxy.adopt(std::move(recipe), accept);
}

Result<> WorkerLoader::try_out(Module& module, const Installed& build, const Result<Json>& document) {
  if (!takes(module)) return {};
  Proxy proxy(booter_.trial_of(module).host);
  TENON_TRY(recipe, recipes_.of(module, build, document));
  auto booted = proxy.adopt(std::move(recipe), [](const std::string& /*answer*/) { return Result<>(); });
  Proxy::table().destroy(&proxy);
  return booted;
}

Result<> WorkerLoader::replace(Module& module, std::unique_ptr<Revision> fresh) {
  if (module.confined) TENON_CHECK(fresh->document.and_then(check_kinds));
  TENON_CHECK(recipes_.check_trusted(module));
  if (module.running == nullptr) TENON_CHECK(try_out(module, fresh->installed, fresh->document));
  TENON_TRY(running, booter_.settled(module, [&] { return registry_.replace(module, fresh, Json()); }));
  if (running == nullptr) return {};
  if (!module.usable()) return fail(module.unavailable());
  TENON_TRY(recipe, recipes_.of(module, fresh->installed, fresh->document));
  return static_cast<Proxy*>(running->instance)->adopt(std::move(recipe), [&](const std::string& answer) {
    return added_at_boot(answer).and_then(
        [&](const Json& descriptors) { return registry_.replace(module, fresh, descriptors); });
  });
}

void WorkerLoader::retire(const Module& module) {
  const auto running = booter_.settled(module, [] { return Result<>(); }).value_or(nullptr);
  if (running != nullptr && running->table == &Proxy::table())
    static_cast<Proxy*>(running->instance)->retire();
}

}  // namespace tenon::runtime
