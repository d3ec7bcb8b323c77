// Puts a C++ module behind the C ABI.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include "tenon/module.hpp"

namespace tenon::detail {

using Define = void (*)(Module&);

/// What the ABI's `instance` points to.
class Booted {
 public:
  Booted(const tenon_host* host, std::string_view setup) : instance_(host, setup) {}

  TENON_INLINE Result<Reply> boot(const std::function<void(Module&)>& define);

  TENON_INLINE static void* create(const std::function<void(Module&)>& define, const tenon_host* host,
                                   tenon_bytes setup, const tenon_sink* out);

  TENON_INLINE static void invoke(void* instance, tenon_call id, const tenon_request* request);

  TENON_INLINE static void destroy(void* instance);

 private:
  using Key = std::pair<std::string_view, std::string_view>;
  using Handlers = std::map<Key, const Declared*>;

  TENON_INLINE void enter(Handlers& handlers, std::size_t first);
  /// Null if there is none.
  TENON_INLINE const Declared* find(const Key& key);

  Module module_;
  Handlers handlers_;
  /// Only those that come after the boot need the lock.
  std::mutex later_mutex_;
  Handlers later_handlers_;
  Instance instance_;  // Last, so that its state stops its threads before the handlers go.
};

TENON_INLINE void describe_module(Define define, const tenon_sink* out);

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

#ifndef TENON_COMPILED_SDK
#include "tenon/impl/entry.ipp"
#endif
