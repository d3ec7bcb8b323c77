// What a person is shown of a tool's call before they approve it.
#pragma once

#include "tenon/contracts/agent.hpp"

namespace tenon::agent {

/// True in the details of a question that was asked before, with another preview.
inline constexpr const char* preview_changed_key = "previewChanged";

/// Adds the tool's preview to a question that has none. The caller consumes that kind. It fails where a path
/// rule refuses the call, whatever the person would say.
inline Result<Json> with_preview(const Link& link, Json question, CallOptions options = {}) {
  if (text_of(question, "kind") != "tool" || member(question, "details").contains("preview")) return question;
  options.module = text_of(question, "module");
  options.timeout_ms = 30'000;
  const auto text =
      link.call<std::string>(preview_kind, text_of(question, "name"), member(question, "input"), options);
  if (!text && text.error().code == Code::read_only) return fail(text.error());
  if (text && !text->empty()) question["details"]["preview"] = *text;
  return question;
}

}  // namespace tenon::agent
