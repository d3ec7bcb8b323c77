#include "boot/booter.hpp"

#include <set>

#include "boot/library.hpp"
#include "dispatch/host_table.hpp"
#include "host/core.hpp"

namespace tenon::runtime {
namespace {

std::string first_difference(const Json& described, const Json& recorded) {
  const auto label = [](const Json& it) {
    return concat("the ", text_of(it, "kind"), " '", text_of(it, "name"), "'");
  };
  for (const Json& item : described) {
    if (has(recorded, item)) continue;
    const bool known =
        std::ranges::any_of(recorded, [&](const Json& other) { return label(other) == label(item); });
    return concat(label(item), known ? " differs in the library" : " is only in the library");
  }
  for (const Json& item : recorded) {
    if (!has(described, item)) return concat(label(item), " is not in the library");
  }
  return "the library lists its contributions in another order";
}

/// The host has routed and validated by the manifest, so the code must be what that says.
Result<> check_fresh(const Module& module, const tenon_module& table) {
  TENON_TRY(text, describe_library(table));
  if (fingerprint(text) == module.manifest().code_fingerprint) return {};
  TENON_TRY(description, parse_json(text, "its description"));
  TENON_CHECK(module.document());
  const Json& described = member(description, "contributions");
  const Json& recorded = member(member(*module.document(), "code"), "contributions");
  if (described == recorded || (described.empty() && recorded.empty())) return {};
  return fail(Code::conflict, concat("its manifest is stale: ", first_difference(described, recorded)),
              "Rebuild the module, which writes its module.json again.");
}

Result<std::string> setup_of(const Core& core, const Module& module) {
  std::string setup = core.common_setup();
  const auto add = [&](const char* key, const Json& value) {
    setup += concat(",\"", key, "\":", dump(value));
  };
  add("name", module.name);
  add("folder", concat(module.installed->parent, '/', module.installed->subfolder));
  if (!module.manifest().setting_paths.empty()) {
    TENON_TRY(view, core.settings.of(module));
    Json sources(Json::value_t::object);
    for (const auto& [pointer, source] : view.sources) {
      if (source.layer == nullptr) continue;
      Json& entry = sources[join(split(std::string_view(pointer).substr(1), '/'), ".")];
      entry["origin"] = source.place();
      entry["trusted"] = source.layer->trusted();
    }
    add("settings", view.values);
    add("sources", sources);
  }
  return setup + '}';
}

}  // namespace

void Booter::boot(std::span<Module* const> wanted) {
  std::vector<Module*> pending(wanted.begin(), wanted.end());
  std::map<std::size_t, Module*> by_rank;
  while (!pending.empty()) {
    Module* module = pending.back();
    pending.pop_back();
    if (module->state() != State::ready || !by_rank.emplace(module->rank, module).second) continue;
    for (const Need& need : module->needs) pending.push_back(need.module);
  }
  for (const auto& [rank, module] : by_rank) boot_one(*module);
}

Result<> Booter::boot(Module& module) {
  if (module.state() == State::booted) return {};
  boot(std::array{&module});
  if (module.state() == State::booted) return {};
  if (!module.usable()) return fail(module.unavailable());
  return fail(Code::unavailable,
              concat("module '", module.name, "' is still booting, or the host is shutting down"),
              "In init, call only the modules that this one requires.");
}

bool Booter::boot_dynamic(std::string_view kind) {
  std::vector<Module*> dynamic;
  for (Module* module : core_.catalog.boot_order()) {
    if (module->usable() && lists(module->manifest().dynamic, kind)) dynamic.push_back(module);
  }
  boot(dynamic);
  return !dynamic.empty();
}

void Booter::boot_one(Module& module) {
  std::unique_lock lock(mutex_);
  if (const Running* begun = module.running) {
    if (begun->booting != std::this_thread::get_id()) {
      settled_.wait(lock, [&] { return begun->booting == std::thread::id(); });
    }
    return;
  }
  const auto still_booting = [](const Need& need) { return need.module->state() == State::ready; };
  if (closing_ || !module.follow_needs() || std::ranges::any_of(module.needs, still_booting)) return;
  if (module.manifest().library.empty() && !module.is_host()) return module.mark_booted();

  Running& running = instances_.emplace_back(Running{core_, module, host_table()});
  running.host.context = &running;
  running.booting = std::this_thread::get_id();
  module.running = &running;
  lock.unlock();

  Result<> created;
  try {
    created = create(running);
  } catch (...) {
    created = fail(detail::current_error());
  }
  if (created) core_.log.write(TENON_LOG_DEBUG, module.name, "booted");

  lock.lock();
  if (created) {
    booted_.push_back(&running);
    module.mark_booted();
  } else {
    module.rule_out(State::failed, created.error().message, created.error().hint);
    for (Module* later : core_.catalog.boot_order().subspan(module.rank)) later->follow_needs();
  }
  running.booting = {};
  settled_.notify_all();
}

Result<> Booter::create(Running& running) {
  Module& module = running.module;
  TENON_TRY(setup, setup_of(core_, module));
  Captured captured;
  const tenon_sink sink = captured.sink();
  if (module.is_host()) {
    running.table = &Builtins::table();
    running.instance = core_.builtins.create(&running.host, detail::to_abi(setup), &sink);
  } else {
    const auto path = library_path(*module.installed);
    const auto key = CheckedLibraries::key_of(path, module.manifest().code_fingerprint);
    const bool known = checked_.contains(key);
    if (!known) TENON_CHECK(check_library_file(path));
    TENON_TRY(table, load_library(path));
    if (!known) {
      TENON_CHECK(check_fresh(module, *table));
      checked_.add(key);
    }
    running.table = table;
    running.instance = table->create(&running.host, detail::to_abi(setup), &sink);
  }
  TENON_TRY(answer, captured.take("init"));
  if (answer.empty() || answer == "null") return {};
  auto added = parse_json(answer, "the result of its init").and_then([&](const Json& parsed) {
    const Json& descriptors = member(parsed, "contributions");
    return descriptors.empty() ? Result<>() : core_.registry->add(module, descriptors);
  });
  if (!added && running.table->destroy != nullptr) running.table->destroy(running.instance);
  return added;
}

bool Booter::shut_down() {
  std::unique_lock lock(mutex_);
  closing_ = true;
  settled_.wait(lock, [&] {
    return std::ranges::all_of(instances_, [](const Running& it) { return it.booting == std::thread::id(); });
  });
  const auto booted = std::exchange(booted_, {});
  lock.unlock();

  checked_.save();
  core_.dispatcher.cancel_all();
  const auto patience = Clock::now() + grace_period;
  std::set<const Module*> kept;
  for (auto it = booted.rbegin(); it != booted.rend(); ++it) {
    Running& running = **it;
    if (kept.contains(&running.module) || !core_.dispatcher.gates().close(running, patience)) {
      if (!kept.contains(&running.module)) {
        core_.log.write(TENON_LOG_WARNING, running.module.name,
                        "a handler ignores its cancellation, so the module is not shut down");
      }
      kept.insert(&running.module);
      for (const Need& need : running.module.needs) kept.insert(need.module);
      continue;
    }
    core_.dispatcher.detach_from(running);
    if (running.table->destroy != nullptr) running.table->destroy(running.instance);
    core_.dispatcher.end_calls_into(running.module);
    core_.log.write(TENON_LOG_DEBUG, running.module.name, "shut down");
  }
  return core_.dispatcher.wait_for_threads(patience) && kept.empty();
}

}  // namespace tenon::runtime
