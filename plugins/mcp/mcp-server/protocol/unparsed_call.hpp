// Link::call(), but the result stays the text that the handler gave.
#pragma once

#include "tenon/link.hpp"

namespace tenon::mcp {

struct Unparsed {
  std::string json;
  std::string bytes;
  tenon_status status = TENON_OK;

  Result<Reply> parse() const {
    return tenon::detail::to_reply(status, {tenon::detail::to_abi(json), tenon::detail::to_abi(bytes)});
  }
};

/// The request has all of on_start, on_event and on_question, which do not throw, and no streamed input.
inline Unparsed call_unparsed(const Link& link, const Request& request) {
  using tenon::detail::from_abi;
  using tenon::detail::to_abi;
  struct Context {
    const Request& request;
    Unparsed outcome;
  } context{request};
  static constexpr auto of = [](void* it) -> Context& { return *static_cast<Context*>(it); };
  const tenon_sink sink{
      sizeof(tenon_sink),
      &context,
      [](void* it, tenon_status status, const tenon_payload* outcome) noexcept {
        of(it).outcome = {std::string(from_abi(outcome->json)), std::string(from_abi(outcome->bytes)),
                          status};
      },
      [](void* it, const tenon_payload* event) noexcept {
        of(it).request.on_event(parse_json(from_abi(event->json)).value_or(Json()), from_abi(event->bytes));
      },
      [](void* it, tenon_call call) noexcept { of(it).request.on_start(call); },
      [](void* it, const tenon_payload* question, const tenon_sink* reply) noexcept {
        const auto given = of(it).request.on_question(parse_json(from_abi(question->json)).value_or(Json()));
        if (given) tenon::detail::finish_sink(*reply, *given);
        return given ? 1 : 0;
      }};
  const std::string input = dump(request.input);
  const std::string options = dump(encode(request.options));
  const tenon_request sent{
      sizeof(tenon_request), 0, to_abi(request.kind), to_abi(request.name), {to_abi(input)}, to_abi(options)};
  link.abi()->call(link.abi(), link.id(), &sent, &sink);
  return std::move(context.outcome);
}

}  // namespace tenon::mcp
