#include "cli/builtin/builtins.hpp"

#include "cli/builtin/contributions.hpp"
#include "kernel/boot/library.hpp"
#include "tenon/entry.hpp"

namespace tenon::runtime {
namespace {

void define_builtins(tenon::Module& module) {
  add_agents_md_verb(module);
  add_command_service(module);
  add_completion_verb(module);
  add_doctor_verb(module);
  add_module_graph_verb(module);
  add_module_verbs(module);
  add_services(module);
  add_settings_verbs(module);
  add_tool_verbs(module);
  add_trust_verb(module);
}

}  // namespace

Builtins::Builtins() : declared_(std::make_unique<tenon::Module>()) {
  define_builtins(*declared_);
  installed_.manifest = {.name = "host", .version = TENON_VERSION, .concurrent = true};
  for (const auto& declared : declared_->declared()) {
    installed_.manifest.contributions.push_back(
        {.kind = declared.kind,
         .name = declared.name,
         .summary = text_of(declared.descriptor, "description"),
         .priority = declared.descriptor.value("priority", 100),
         .audience = declared.kind == "verb" ? Audience::staff : Audience::all,
         .handler = true,
         .local = is_true(declared.descriptor, local_mark)});
  }
}

Builtins::~Builtins() = default;

Json Builtins::descriptor(std::size_t place) {
  const std::scoped_lock lock(mutex_);
  return declared_->describe_one(place);
}

void Builtins::serve(Kernel& kernel, WorkerTrial try_a_worker) {
  try_a_worker_ = std::move(try_a_worker);
  kernel_ = &kernel;
  kernel.booter.add(*this);
  auto& bundles = locked_bundles_.emplace(kernel.places, kernel.catalog);
  kernel.dispatcher.admit_agents_by([&bundles] { return bundles.check_once(); });
}

Result<> Builtins::create(Running& running, const Accept& /*accept*/) {
  static constexpr tenon_module table{
      .size = sizeof(tenon_module), .invoke = detail::Booted::invoke, .destroy = detail::Booted::destroy};
  const auto define = [this](tenon::Module& module) {
    define_builtins(module);
    module.init([this](Instance& instance) -> Result<> {
      instance.emplace<Kernel*>(kernel_);
      instance.emplace<WorkerTrial>(try_a_worker_);
      instance.emplace<LockedBundles*>(&*locked_bundles_);
      return {};
    });
  };
  TENON_TRY(setup, kernel_->setups.of(running.module, "/"));
  Captured captured;
  const tenon_sink sink = captured.sink();
  running.table = &table;
  running.instance = detail::Booted::create(define, running.host, detail::to_abi(setup), &sink);
  TENON_CHECK(captured.take("init"));
  return {};
}

}  // namespace tenon::runtime
