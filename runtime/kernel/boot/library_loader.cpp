#include "kernel/boot/library_loader.hpp"

#include "kernel/boot/library.hpp"

namespace tenon::runtime {

Result<const tenon_module*> LibraryLoader::load(const Module& module) {
  TENON_CHECK(setups_.check_trusted(module));
  const auto path = library_path(*module.installed);
  const auto key = CheckedLibraries::key_of(path, module.manifest().code_fingerprint);
  if (checked_.contains(key)) return load_library(path, module.is_shipped());
  TENON_CHECK(check_library_file(path));
  TENON_TRY(table, load_library(path));
  TENON_TRY(description, describe_library(*table));
  if (fingerprint(description) != module.manifest().code_fingerprint)
    TENON_CHECK(check_fresh(module.document(), description));
  checked_.add(key);
  return table;
}

std::jthread LibraryLoader::expect(std::span<Module* const> modules) {
  // The dynamic loader takes one library at a time, but the modules can start meanwhile. One that fails here
  // is tried again in its turn, and reported then.
  constexpr std::size_t many = 32;
  if (modules.size() < many) return {};
  std::vector<std::pair<const Module*, std::promise<const tenon_module*>>> queue;
  const std::scoped_lock lock(mutex_);
  for (const Module* module : modules) {
    if (takes(*module))
      loaded_early_[module] =
          queue.emplace_back(module, std::promise<const tenon_module*>()).second.get_future();
  }
  return std::jthread([this, queue = std::move(queue)]() mutable {
    for (auto& [module, table] : queue) table.set_value(load(*module).value_or(nullptr));
  });
}

Result<> LibraryLoader::create(Running& running, const Accept& accept) {
  const Installed& installed = *running.module.installed;
  TENON_TRY(setup, setups_.of(running.module, concat(installed.parent, '/', installed.subfolder)));
  std::unique_lock lock(mutex_);
  const auto early = loaded_early_.extract(&running.module);
  lock.unlock();
  if (early) running.table = early.mapped().get();
  if (running.table == nullptr) {
    TENON_TRY(table, load(running.module));
    running.table = table;
  }
  Captured captured;
  const tenon_sink sink = captured.sink();
  running.instance = running.table->create(running.host, detail::to_abi(setup), &sink);
  running.failure = captured.error();
  TENON_TRY(answer, captured.take("init"));
  auto accepted = accept(answer);
  if (!accepted && running.table->destroy != nullptr) running.table->destroy(running.instance);
  return accepted;
}

}  // namespace tenon::runtime
