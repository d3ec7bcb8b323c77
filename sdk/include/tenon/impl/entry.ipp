// The bodies of entry.hpp.
#pragma once

#include "tenon/entry.hpp"

namespace tenon {

Result<Reply> detail::Booted::boot(const std::function<void(Module&)>& define) {
  define(module_);
  for (const auto& init : module_.inits_) TENON_CHECK(init(instance_));
  Reply reply;
  if (module_.dynamic_) {
    module_.later_ = [this](const Link& link, const std::function<void(Module&)>& declare) {
      std::unique_lock lock(later_mutex_);
      const auto first = module_.declared_.size();
      declare(module_);
      enter(later_handlers_, first);
      const Json added = module_.describe(first);
      lock.unlock();
      return link.use(host::declare, added);
    };
    const auto fixed = module_.declared_.size();
    TENON_CHECK(module_.dynamic_(instance_, module_));
    reply.json = module_.describe(fixed);
  }
  enter(handlers_, 0);
  return reply;
}

void detail::Booted::enter(Handlers& handlers, std::size_t first) {
  for (std::size_t i = first; i < module_.declared_.size(); ++i) {
    const Declared& declared = module_.declared_[i];
    if (!declared.handler) continue;
    handlers.emplace(Key(declared.kind, declared.name), &declared);
    if (!declared.tool_name.empty()) handlers.emplace(Key("tool", declared.tool_name), &declared);
  }
}

const detail::Declared* detail::Booted::find(const Key& key) {
  if (const auto found = handlers_.find(key); found != handlers_.end()) return found->second;
  const std::scoped_lock lock(later_mutex_);
  const auto found = later_handlers_.find(key);
  return found != later_handlers_.end() ? found->second : nullptr;
}

void* detail::Booted::create(const std::function<void(Module&)>& define, const tenon_host* host,
                             tenon_bytes setup, const tenon_sink* out) {
  std::unique_ptr<Booted> booted;
  Result<Reply> outcome;
  try {
    booted = std::make_unique<Booted>(host, from_abi(setup));
    outcome = booted->boot(define);
  } catch (...) {
    outcome = fail(current_error());
  }
  if (!outcome) booted.reset();
  finish_sink(*out, outcome);
  return booted.release();
}

void detail::Booted::invoke(void* instance, tenon_call id, const tenon_request* request) {
  auto& self = *static_cast<Booted*>(instance);
  if (const Declared* found = self.find(Key(from_abi(request->kind), from_abi(request->name))))
    return run_handler(*found, self.instance_, id, *request);
  Call(self.instance_, id, *request)
      .finish(Error{Code::not_found, concat("no handler for '", from_abi(request->name), "'"),
                    "Rebuild the module."});
}

void detail::Booted::destroy(void* instance) {
  delete static_cast<Booted*>(instance);
}

void detail::describe_module(Define define, const tenon_sink* out) {
  Result<Reply> outcome;
  try {
    Module module;
    define(module);
    outcome = Reply{module.describe()};
  } catch (...) {
    outcome = fail(current_error());
  }
  finish_sink(*out, outcome);
}

}  // namespace tenon
