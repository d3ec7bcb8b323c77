// What can be said about a contribution after it is declared.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/call.hpp"

namespace tenon {

/// What a verb writes to stdout.
enum class Output : std::uint8_t {
  result,  ///< Its result: as JSON with --json, else as its own text, a table or lines.
  events,  ///< With --json, its events, one JSON object a line. Else what it prints.
  raw,     ///< What it prints, and nothing else.
};
constexpr auto names_of(Output /*any*/) {
  return std::array{"result", "events", "raw"};
}

namespace detail {

struct Declared;

/// An author's function, with its types erased.
struct Handler {
  explicit Handler(bool is_deferred) : deferred(is_deferred) {}
  virtual ~Handler() = default;
  /// `pending` holds `call` if the function is deferred.
  virtual void run(Json& input, const Declared& declared, Call& call, const Pending& pending) const = 0;

  bool deferred;
};

struct Declared {
  std::string kind;
  std::string name;
  std::string tool_name;  ///< Set where a verb is a tool too.
  std::unique_ptr<const Handler> handler;
  std::function<std::string(const void* result)> render;

  Json descriptor = Json(Json::value_t::object);
  Json tool_only;
  Json verb_only;
  /// Adds what derives from the handler's types. Only `describe` needs it, so a boot does not pay.
  void (*add_types)(Declared&) = nullptr;
};

TENON_INLINE void set_member(Json& object, const char* key, Json&& value);

}  // namespace detail

template <class Value = void>
class Declaration {
 public:
  explicit Declaration(detail::Declared& declared) : declared_(&declared) {}

  // Tools and verbs.

  /// It changes nothing, so it may run beside other calls and in a read-only run.
  Declaration& read_only() { return set("readOnly", true); }
  /// Running it twice has the effect of running it once, so an interrupted call may be repeated.
  Declaration& idempotent() { return set("idempotent", true); }
  Declaration& needs_approval() { return set("needsApproval", true); }
  /// Its result holds outside content, such as a file or a page, that a model must not obey.
  Declaration& untrusted() { return set("untrusted", true); }
  /// A confined module may call it. It keeps to the caller's permissions: see support/permissions.hpp.
  Declaration& serves_confined() { return set("servesConfined", true); }
  /// Guidance for the model, shown in AGENTS.md.
  Declaration& prompt(std::string_view text) { return set("prompt", text); }
  /// In place of the one that derives from the handler's input type.
  Declaration& input_schema(Json schema) { return set("inputSchema", std::move(schema)); }

  // Tools, verbs and fragments.

  Declaration& lane(Lane only) { return set("lane", name_of(only)); }
  /// A verb is for staff, and a fragment for all, unless this says otherwise.
  Declaration& audience(Audience who) { return set_in(declared_->verb_only, "audience", name_of(who)); }
  /// `customer` keeps it out of coaching runs.
  Declaration& audience(ToolAudience who) {
    set_in(declared_->tool_only, "audience", name_of(who));
    return who == ToolAudience::customer ? set_in(declared_->verb_only, "customerFacing", true) : *this;
  }

  // Tools.

  /// For an action whose tool is not named like its verb.
  Declaration& tool_name(std::string name) {
    declared_->tool_name = std::move(name);
    return *this;
  }
  /// In place of the one that derives from a result struct. The host checks results against it.
  Declaration& output_schema(Json schema) {
    return set_in(declared_->tool_only, "outputSchema", std::move(schema));
  }

  // Verbs.

  Declaration& output(Output what) { return set_in(declared_->verb_only, "output", name_of(what)); }
  /// The text for people: `std::string(const Value&)`. Without it the host prints a table or lines.
  template <class Render>
  Declaration& render(Render to_text) {
    declared_->render = [to_text](const void* result) { return to_text(*static_cast<const Value*>(result)); };
    return *this;
  }

  /// Any other member of the descriptor.
  Declaration& set(const char* key, Json value) {
    return set_in(declared_->descriptor, key, std::move(value));
  }

 private:
  Declaration& set_in(Json& object, const char* key, Json value) {
    detail::set_member(object, key, std::move(value));
    return *this;
  }

  detail::Declared* declared_;
};

}  // namespace tenon

#ifndef TENON_COMPILED_SDK
#include "tenon/impl/declaration.ipp"
#endif
