// Puts a C++ module behind the C ABI.
#pragma once

#include <map>
#include <memory>
#include <string_view>
#include <utility>

#include "tenon/module.hpp"

namespace tenon::detail {

using Define = void (*)(Module&);

/// What the ABI's `instance` points to.
class Booted {
 public:
  Booted(const tenon_host* host, std::string_view setup) : instance_(host, setup) {}

  Result<Reply> boot(const std::function<void(Module&)>& define) {
    define(module_);
    for (const auto& init : module_.inits_) TENON_CHECK(init(instance_));
    Reply reply;
    if (module_.dynamic_) {
      const auto fixed = module_.declared_.size();
      TENON_CHECK(module_.dynamic_(instance_, module_));
      reply.json = module_.describe(fixed);
    }
    for (const auto& declared : module_.declared_) {
      if (!declared.handler) continue;
      handlers_.emplace(Key(declared.kind, declared.name), &declared.handler);
      if (!declared.tool_name.empty()) handlers_.emplace(Key("tool", declared.tool_name), &declared.handler);
    }
    return reply;
  }

  static void* create(const std::function<void(Module&)>& define, const tenon_host* host, tenon_bytes setup,
                      const tenon_sink* out) {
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

  static void invoke(void* instance, tenon_call id, const tenon_request* request) {
    auto& self = *static_cast<Booted*>(instance);
    const auto found = self.handlers_.find(Key(from_abi(request->kind), from_abi(request->name)));
    if (found != self.handlers_.end()) return (*found->second)(self.instance_, id, *request);
    Call(self.instance_, id, *request)
        .finish(Error{Code::not_found, concat("no handler for '", from_abi(request->name), "'"),
                      "Rebuild the module."});
  }

  static void destroy(void* instance) { delete static_cast<Booted*>(instance); }

 private:
  using Key = std::pair<std::string_view, std::string_view>;

  Module module_;
  std::map<Key, const Declared::Handler*> handlers_;
  Instance instance_;  // Last, so that its state stops its threads before the handlers go.
};

inline void describe_module(Define define, const tenon_sink* out) {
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

template <Define define>
inline constexpr tenon_module module_table{
    sizeof(tenon_module),
    TENON_ABI_MAJOR,
    TENON_ABI_LEVEL,
    [](const tenon_sink* out) { describe_module(define, out); },
    [](const tenon_host* host, tenon_bytes setup, const tenon_sink* out) {
      return Booted::create(define, host, setup, out);
    },
    Booted::invoke,
    Booted::destroy,
    nullptr};

}  // namespace tenon::detail

/// Defines the library's one exported symbol: TENON_MODULE(module) { module.action(...); }
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared
#define TENON_MODULE(name)                                           \
  static void tenon_define_module(::tenon::Module&);                 \
  extern "C" TENON_EXPORT const tenon_module* tenon_module_entry() { \
    return &::tenon::detail::module_table<tenon_define_module>;      \
  }                                                                  \
  static void tenon_define_module([[maybe_unused]] ::tenon::Module& name)
// NOLINTEND(bugprone-macro-parentheses)
