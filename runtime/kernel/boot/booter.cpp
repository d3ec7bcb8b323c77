#include "boot/booter.hpp"

#include <ranges>
#include <set>

#include "boot/library.hpp"
#include "boot/setup.hpp"
#include "dispatch/host_table.hpp"
#include "host/core.hpp"
#include "worker/permissions.hpp"

namespace tenon::runtime {
namespace {

/// The contributions in the result of an init.
Result<Json> added_at_boot(const std::string& answer) {
  if (answer.empty() || answer == "null") return Json();
  return parse_json(answer, "the result of its init").map([](const Json& it) {
    return member(it, "contributions");
  });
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
  // Each load walks the loader's list of libraries, which is far quicker while no instances lie between its
  // items in memory. One that fails here is tried again in its turn, and reported then.
  constexpr std::size_t many = 32;
  std::vector<const tenon_module*> tables(by_rank.size());
  auto table = tables.begin();
  for (const auto& [rank, module] : by_rank) {
    const bool early = by_rank.size() >= many && !module->confined && !module->manifest().library.empty();
    *table++ = early ? load(*module).value_or(nullptr) : nullptr;
  }
  table = tables.begin();
  for (const auto& [rank, module] : by_rank) boot_one(*module, *table++);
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
    if (module->usable() && !module->displaced && lists(module->manifest().dynamic, kind))
      dynamic.push_back(module);
  }
  boot(dynamic);
  return !dynamic.empty();
}

void Booter::boot_one(Module& module, const tenon_module* loaded) {
  std::unique_lock lock(mutex_);
  if (const Running* begun = module.running) {
    if (begun->booting != std::this_thread::get_id()) {
      settled_.wait(lock, [&] { return begun->booting == std::thread::id(); });
    }
    return;
  }
  const auto still_booting = [](const Need& need) { return need.module->state() == State::ready; };
  if (closing_ || !module.follow_needs() || std::ranges::any_of(module.needs, still_booting)) return;
  if (module.manifest().library.empty() && !module.is_host()) {
    const auto settings = core_.settings.of(module);
    return settings ? module.mark_booted() : give_up_on(module, settings.error());
  }

  Running& running = instances_.emplace_back(Running{core_, module, host_table(), loaded});
  running.host.context = &running;
  running.booting = std::this_thread::get_id();
  module.running = &running;
  lock.unlock();

  Result<> created;
  try {
    created = module.confined ? create_in_worker(running) : create(running);
  } catch (...) {
    created = fail(current_error());
  }
  if (created) core_.log.write(TENON_LOG_DEBUG, module.name, "booted");

  lock.lock();
  if (created) {
    booted_.push_back(&running);
    module.mark_booted();
  } else {
    give_up_on(module, created.error());
  }
  running.booting = {};
  settled_.notify_all();
}

void Booter::give_up_on(Module& module, const Error& cause) {
  module.rule_out(State::failed, cause.message, cause.hint);
  for (Module* later : core_.catalog.boot_order().subspan(module.rank)) later->follow_needs();
}

Result<const tenon_module*> Booter::load(const Module& module) {
  TENON_CHECK(check_trusted(core_, module));
  const auto path = library_path(*module.installed);
  const auto key = CheckedLibraries::key_of(path, module.manifest().code_fingerprint);
  if (checked_.contains(key)) return load_library(path);
  TENON_CHECK(check_library_file(path));
  TENON_TRY(table, load_library(path));
  TENON_TRY(description, describe_library(*table));
  if (fingerprint(description) != module.manifest().code_fingerprint)
    TENON_CHECK(check_fresh(module.document(), description));
  checked_.add(key);
  return table;
}

Result<> Booter::create(Running& running) {
  Module& module = running.module;
  const Installed& installed = *module.installed;
  TENON_TRY(setup, setup_of(core_, module, concat(installed.parent, '/', installed.subfolder)));
  Captured captured;
  const tenon_sink sink = captured.sink();
  if (module.is_host()) {
    running.table = &Builtins::table();
    running.instance = core_.builtins.create(&running.host, detail::to_abi(setup), &sink);
  } else {
    if (running.table == nullptr) {
      TENON_TRY(table, load(module));
      running.table = table;
    }
    running.instance = running.table->create(&running.host, detail::to_abi(setup), &sink);
  }
  running.failure = captured.error();
  TENON_TRY(answer, captured.take("init"));
  auto added = add_dynamic(module, answer);
  if (!added && running.table->destroy != nullptr) running.table->destroy(running.instance);
  return added;
}

Result<> Booter::add_dynamic(Module& module, const std::string& answer) {
  TENON_TRY(descriptors, added_at_boot(answer));
  return descriptors.empty() ? Result<>() : core_.registry->add(module, descriptors);
}

Result<> Booter::create_in_worker(Running& running) {
  Module& module = running.module;
  TENON_TRY(recipe, recipe_for(core_, module, *module.installed, module.document()));
  const auto proxy = std::make_shared<Proxy>(&running.host);
  running.proxy = proxy;
  running.table = &Proxy::table();
  running.instance = proxy.get();
  return proxy->adopt(std::move(recipe),
                      [&](const std::string& answer) { return add_dynamic(module, answer); });
}

Result<> Booter::try_out(Module& module, const Revision& fresh) {
  for (const Need& need : module.needs) boot(std::array{need.module});
  TENON_TRY(recipe, recipe_for(core_, module, fresh.installed, fresh.document));
  std::unique_lock lock(mutex_);
  Running& trial = instances_.emplace_back(Running{core_, module, host_table()});
  trial.host.context = &trial;
  lock.unlock();
  Proxy proxy(&trial.host);
  auto booted = proxy.adopt(std::move(recipe), [](const std::string& /*answer*/) { return Result<>(); });
  Proxy::table().destroy(&proxy);
  return booted;
}

Result<> Booter::replace(Module& module, std::unique_ptr<Revision> fresh) {
  TENON_CHECK(fresh->document.and_then(check_kinds));
  TENON_CHECK(check_trusted(core_, module));
  if (module.running == nullptr && !module.manifest().library.empty()) TENON_CHECK(try_out(module, *fresh));
  std::unique_lock lock(mutex_);
  const Running* running = module.running;
  if (running == nullptr) return core_.registry->replace(module, fresh, Json());
  settled_.wait(lock, [&] { return running->booting == std::thread::id(); });
  lock.unlock();
  if (!module.usable()) return fail(module.unavailable());
  TENON_TRY(recipe, recipe_for(core_, module, fresh->installed, fresh->document));
  return running->proxy->adopt(std::move(recipe), [&](const std::string& answer) {
    return added_at_boot(answer).and_then(
        [&](const Json& descriptors) { return core_.registry->replace(module, fresh, descriptors); });
  });
}

Result<const Permissions*> Booter::permissions_of(const Module& module) {
  const std::scoped_lock lock(permissions_mutex_);
  if (const auto known = permissions_.find(&module); known != permissions_.end()) return &known->second;
  TENON_CHECK(module.document());
  TENON_TRY(resolved, resolve_permissions(member(*module.document(), "permissions"), core_.places));
  return &(permissions_[&module] = std::move(resolved));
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
  for (Running* instance : booted | std::views::reverse) {
    Running& running = *instance;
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
