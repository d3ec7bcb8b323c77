#include "transport/secrets.hpp"

#include "tenon/support/encoding.hpp"

namespace tenon::providers {
namespace {

/// Local servers get stand-ins such as "ollama" for a key. Hiding those would damage what a model writes.
constexpr std::size_t shortest_in_answers = 12;
constexpr std::size_t shortest_in_errors = 3;
constexpr std::size_t longest_complaint = 1000;

}  // namespace

void Secrets::add(std::string_view secret) {
  std::string escaped;  // As some servers write it in JSON, which an error may quote.
  for (const char letter : secret) escaped += letter == '/' ? "\\/" : std::string(1, letter);
  if (escaped != secret) secrets_.push_back(std::move(escaped));
  secrets_.emplace_back(secret);
}

void Secrets::hide(std::string& text, std::size_t shortest) const {
  constexpr std::string_view mask = "[hidden]";
  for (const std::string& secret : secrets_) {
    if (secret.size() < shortest) continue;
    for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + mask.size()))
      text.replace(at, secret.size(), mask);
  }
}

void Secrets::hide_in(Failure& failure) const {
  hide(failure.message, shortest_in_errors);
  hide(failure.hint, shortest_in_errors);
  const auto shown = utf8_prefix(failure.message, longest_complaint);
  failure.message = concat(printable(shown), shown.size() < failure.message.size() ? "..." : "");
}

void Secrets::hide_in(Json& value) const {
  if (value.is_string()) hide(value.get_ref<std::string&>(), shortest_in_answers);
  if (!value.is_structured()) return;
  for (Json& inner : value) hide_in(inner);
}

void Secrets::hide_in(Message& message) const {
  for (Part& part : message.parts) {
    hide(part.text, shortest_in_answers);
    if (part.id) hide(*part.id, shortest_in_answers);
    if (part.name) hide(*part.name, shortest_in_answers);
    if (part.native) hide_in(*part.native);
  }
}

std::string Secrets::release(std::string& pending) const {
  hide(pending, shortest_in_answers);
  std::size_t held = 0;
  for (const std::string_view secret : secrets_) {
    if (secret.size() < shortest_in_answers) continue;
    for (std::size_t size = std::min(secret.size(), pending.size()); size > held; --size) {
      if (pending.ends_with(secret.substr(0, size))) held = size;
    }
  }
  std::string released = pending.substr(0, pending.size() - held);
  pending.erase(0, released.size());
  return released;
}

}  // namespace tenon::providers
