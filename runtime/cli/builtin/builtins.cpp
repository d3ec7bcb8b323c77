#include "builtin/builtins.hpp"

#include "builtin/contributions.hpp"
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

Builtins::Builtins(Core& core) : core_(core), declared_(std::make_unique<tenon::Module>()) {
  define_builtins(*declared_);
  installed_.manifest = {.name = "host", .version = TENON_VERSION, .concurrent = true};
  for (const auto& declared : declared_->declared()) {
    installed_.manifest.contributions.push_back(
        {.kind = declared.kind,
         .name = declared.name,
         .summary = text_of(declared.descriptor, "description"),
         .audience = declared.kind == "verb" ? Audience::staff : Audience::all,
         .handler = true});
  }
}

Builtins::~Builtins() = default;

Json Builtins::descriptor(std::size_t place) {
  const std::scoped_lock lock(mutex_);
  return declared_->describe_one(place);
}

const tenon_module& Builtins::table() {
  static constexpr tenon_module own{
      .size = sizeof(tenon_module), .invoke = detail::Booted::invoke, .destroy = detail::Booted::destroy};
  return own;
}

void* Builtins::create(const tenon_host* host, tenon_bytes setup, const tenon_sink* out) {
  const auto define = [this](tenon::Module& module) {
    define_builtins(module);
    module.init([this](Instance& instance) -> Result<> {
      instance.emplace<Core*>(&core_);
      return {};
    });
  };
  return detail::Booted::create(define, host, setup, out);
}

}  // namespace tenon::runtime
