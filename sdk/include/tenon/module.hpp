// The list of a module's contributions.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/contracts/hook.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/handler.hpp"

namespace tenon {

namespace detail {
class Booted;
}

/// The body of TENON_MODULE fills one in. That body runs at build time and at each boot, so it only
/// declares: anything with an effect belongs in init() or state().
class Module {
 public:
  using Init = std::function<Result<>(Instance&)>;

  /// A command. Its name may have several words.
  template <class Function>
  auto verb(std::string name, std::string_view description, Function function) {
    return typed("verb", std::move(name), description, std::move(function));
  }

  template <class Function>
  auto tool(std::string name, std::string_view description, Function function) {
    return typed("tool", std::move(name), description, std::move(function));
  }

  /// A verb and a tool at once. The verb `weather hello` is the tool `weather_hello`.
  template <class Function>
  auto action(std::string name, std::string_view description, Function function) {
    std::string tool_name = tool_name_of(name);
    return verb(std::move(name), description, std::move(function)).tool_name(std::move(tool_name));
  }

  /// For the modules that require this one.
  template <class Input, class Value, class Function>
  auto service(const Service<Input, Value>& contract, Function function) {
    using Traits = detail::Signature<Function>;
    static_assert(std::same_as<typename Traits::Input, Input>, "The handler's input is not the contract's.");
    static_assert(Traits::deferred || std::same_as<typename Traits::Value, Value> ||
                      std::same_as<typename Traits::Value, Reply>,
                  "The handler's result is not the contract's.");
    return typed("service", std::string(contract.name), contract.description, std::move(function));
  }

  /// A section of AGENTS.md. Lower priorities come first: Commands is 100 and Tool guidance 150.
  TENON_INLINE Declaration<> fragment(std::string_view title, int priority, std::string_view text);

  /// A computed section: `Result<std::string>(Call&)`. Empty text leaves it out.
  template <std::invocable<Call&> Function>
  Declaration<std::string> fragment(std::string_view title, int priority, Function function) {
    const auto handler = [function](const Nothing&, Call& call) -> Result<std::string> {
      return function(call);
    };
    return contribute("agentsMd", std::string(title), handler).set("title", title).set("priority", priority);
  }

  /// What an agent should do instead of writing the paths that match `glob`.
  TENON_INLINE Declaration<> ro_hint(std::string_view glob, std::string_view hint);

  /// A computed one: `Result<std::optional<std::string>>(const host::HintQuery&, Call&)`.
  template <std::invocable<host::HintQuery, Call&> Function>
  auto ro_hint(std::string_view glob, Function function) {
    return contribute("roHint", std::string(glob), std::move(function)).set("path", glob);
  }

  /// Decides on calls before they run: `Result<Verdict>(const HookedCall&, Call&)`. If it fails, cannot
  /// boot or takes over five seconds (`.set("timeoutMs", ...)`), the call is refused.
  template <class Function>
  auto guard(std::string name, const HookMatch& match, Function function) {
    return contribute("hook", std::move(name), std::move(function))
        .set("stage", "guard")
        .set("match", encode(match));
  }

  /// Sees how calls ended: `Result<Amendment>(const HookedCall&, Call&)`. Its own failure is logged;
  /// with `.set("required", true)` it withholds the result instead.
  template <class Function>
  auto result_hook(std::string name, const HookMatch& match, Function function) {
    return contribute("hook", std::move(name), std::move(function))
        .set("stage", "result")
        .set("match", encode(match));
  }

  /// A contribution of any kind, such as one that another module consumes.
  template <class Function>
  Declaration<detail::ValueOf<Function>> contribute(std::string kind, std::string name, Function function) {
    auto& declared = add(std::move(kind), std::move(name));
    if constexpr (detail::Checked<detail::mistake_in<Function, false>()>::value) {
      // NOLINTNEXTLINE(modernize-make-unique): that would compile a unique_ptr for each function
      declared.handler.reset(new detail::HandlerOf<Function>(std::move(function)));
    }
    return Declaration<detail::ValueOf<Function>>(declared);
  }

  /// One that is plain data.
  TENON_INLINE Declaration<> data(std::string kind, std::string name,
                                  Json descriptor = Json(Json::value_t::object));

  /// Runs at boot, in the order given. An error or an exception fails the module.
  TENON_INLINE void init(Init function);

  /// Gives each instance a T, made from `Instance&` or from nothing. Handlers use call.state<T>().
  template <class T>
  void state() {
    init([](Instance& instance) -> Result<> {
      if constexpr (std::is_constructible_v<T, Instance&> && !std::is_aggregate_v<T>) {
        instance.emplace<T>(instance);
      } else {
        instance.emplace<T>();
      }
      return {};
    });
  }

  /// Declares more at boot, after init. The manifest lists their kinds under "dynamic".
  void dynamic(std::function<Result<>(Instance&, Module&)> function) { dynamic_ = std::move(function); }

  /// The same from a handler, on the Module that dynamic() was given. Any thread may call it.
  Result<> declare_later(const Link& link, const std::function<void(Module&)>& declare) const {
    return later_(link, declare);
  }

  /// {"contributions": [...]}, for those from number `first` on.
  TENON_INLINE Json describe(std::size_t first = 0);

  /// One descriptor: for an action, the verb's.
  TENON_INLINE Json describe_one(std::size_t number);

  const std::deque<detail::Declared>& declared() const { return declared_; }

 private:
  friend class detail::Booted;

  TENON_INLINE detail::Declared& add(std::string kind, std::string name);

  TENON_INLINE static std::string tool_name_of(std::string verb);

  template <class Function>
  Declaration<detail::ValueOf<Function>> typed(const char* kind, std::string name,
                                               std::string_view description, Function function) {
    if constexpr (detail::Checked<detail::mistake_in<Function, true>()>::value) {
      contribute(kind, std::move(name), std::move(function));
      declared_.back().add_types =
          detail::add_types<typename detail::Signature<Function>::Input, detail::ValueOf<Function>>;
    }
    return Declaration<detail::ValueOf<Function>>(declared_.back()).set("description", description);
  }

  TENON_INLINE static Json descriptor_of(const detail::Declared& declared, const std::string& kind,
                                         const std::string& name, const std::string& twin);

  std::deque<detail::Declared> declared_;  // Handlers point into it, and a deque never moves its items.
  std::vector<Init> inits_;
  std::function<Result<>(Instance&, Module&)> dynamic_;
  std::function<Result<>(const Link&, const std::function<void(Module&)>&)> later_;
};

}  // namespace tenon

#ifndef TENON_COMPILED_SDK
#include "tenon/impl/module.ipp"
#endif
