#include "kernel/boot/booter.hpp"

#include <set>

#include "tenon/contracts/host.hpp"

namespace tenon::runtime {
namespace {

bool boots_first(const Need& need) {
  return need.module->state() == State::ready && !need.module->manifest().lazy;
}

void add_after_needs(const Module& module, std::vector<Running*>& order, std::set<const Module*>& placed) {
  if (module.state() != State::booted || !placed.insert(&module).second) return;
  for (const Need& need : module.needs) add_after_needs(*need.module, order, placed);
  if (module.running != nullptr) order.push_back(module.running);
}

}  // namespace

Error shut_down(const Module& module) {
  return {Code::unavailable, concat("module '", module.name, "' is shut down"), "",
          ErrorDetail{std::string(host::shutting_down)}};
}

Result<Json> added_at_boot(const std::string& answer) {
  if (answer.empty() || answer == "null") return Json();
  return parse_json(answer, "the result of its init").map([](Json it) {
    return it.is_object() ? std::move(it["contributions"]) : Json();
  });
}

void Booter::boot(std::span<Module* const> wanted) {
  std::vector<Module*> order;
  std::set<const Module*> seen;
  const auto add = [&](Module* module) {
    if (module->state() == State::ready && seen.insert(module).second) order.push_back(module);
  };
  std::ranges::for_each(wanted, add);
  for (std::size_t next = 0; next < order.size();) {
    for (const Need& need : order[next++]->needs) {
      if (boots_first(need)) add(need.module);
    }
  }
  std::ranges::sort(order, {}, &Module::rank);
  std::vector<std::jthread> preparing(loaders_.size());
  std::ranges::transform(loaders_, preparing.begin(), [&](Loader* it) { return it->expect(order); });
  for (Module* module : order) boot_one(*module);
}

Result<> Booter::boot(Module& module) {
  if (module.state() == State::booted) return {};
  boot(std::array{&module});
  if (module.state() == State::booted) return {};
  if (!module.usable()) return fail(module.unavailable());
  if (closing_) return fail(shut_down(module));
  return fail(Code::unavailable, concat("module '", module.name, "' is still booting"),
              "In init, call only the modules that this one requires.");
}

bool Booter::boot_dynamic(std::string_view kind) {
  std::vector<Module*> dynamic;
  for (Module* module : catalog_.boot_order()) {
    if (module->usable() && !module->displaced && lists(module->manifest().dynamic, kind))
      dynamic.push_back(module);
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
  if (closing_ || !module.follow_needs() || std::ranges::any_of(module.needs, boots_first)) return;
  const auto loader = std::ranges::find_if(loaders_, [&](const Loader* it) { return it->takes(module); });
  if (loader == loaders_.end()) {
    const auto settings = settings_.of(module);
    return settings ? module.mark_booted() : give_up_on(module, settings.error());
  }

  Running& running = add_instance(module);
  running.booting = std::this_thread::get_id();
  module.running = &running;
  lock.unlock();
  const auto created = create(running, **loader);
  if (created) log_.write(TENON_LOG_DEBUG, module.name, "booted");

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

Running& Booter::add_instance(Module& module) {
  Running& running = instances_.emplace_back(Running{module});
  running.host = connect_(running);
  return running;
}

Result<> Booter::create(Running& running, Loader& loader) try {
  settings_.find_secrets(running.module, log_.secrets);
  return loader.create(running, [&](const std::string& answer) -> Result<> {
    TENON_TRY(descriptors, added_at_boot(answer));
    return descriptors.empty() ? Result<>() : registry_.add(running.module, std::move(descriptors));
  });
} catch (...) {
  return fail(current_error());
}

void Booter::give_up_on(Module& module, const Error& cause) {
  module.rule_out(State::failed, cause.message, cause.hint);
  for (Module* later : catalog_.boot_order()) later->follow_needs();
}

Running& Booter::trial_of(Module& module) {
  for (const Need& need : module.needs) {
    if (boots_first(need)) boot(std::array{need.module});
  }
  const std::scoped_lock lock(mutex_);
  return add_instance(module);
}

Result<const Running*> Booter::settled(const Module& module, const std::function<Result<>()>& unbooted) {
  std::unique_lock lock(mutex_);
  const Running* running = module.running;
  if (running == nullptr) return unbooted().map([&] { return running; });
  settled_.wait(lock, [&] { return running->booting == std::thread::id(); });
  return running;
}

std::vector<Running*> Booter::close() {
  std::unique_lock lock(mutex_);
  closing_ = true;
  settled_.wait(lock, [&] {
    return std::ranges::all_of(instances_, [](const Running& it) { return it.booting == std::thread::id(); });
  });
  // A lazy requirement may have booted after its dependant, and must outlast it all the same.
  std::vector<Running*> order;
  std::set<const Module*> placed;
  for (const Running* running : std::exchange(booted_, {})) add_after_needs(running->module, order, placed);
  std::ranges::reverse(order);
  return order;
}

}  // namespace tenon::runtime
