#include "transport/secrets.hpp"

#include "tenon/support/encoding.hpp"

namespace tenon::providers {
namespace {

constexpr std::size_t shortest_in_errors = 3;
constexpr std::size_t longest_complaint = 1000;

}  // namespace

void Secrets::hide_in(Failure& failure) const {
  hide(failure.message, shortest_in_errors);
  hide(failure.hint, shortest_in_errors);
  const auto shown = utf8_prefix(failure.message, longest_complaint);
  failure.message = concat(printable(shown), shown.size() < failure.message.size() ? "..." : "");
}

void Secrets::hide_in(Message& message) const {
  for (Part& part : message.parts) {
    hide(part.text);
    if (part.id) hide(*part.id);
    if (part.name) hide(*part.name);
    if (part.native) hide_within(*part.native);
  }
}

}  // namespace tenon::providers
