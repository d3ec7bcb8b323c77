// A door says where a verb's relative paths start. The host then puts an agent's to the path rules.
#pragma once

#include "tenon/contracts/host.hpp"

namespace tenon {

/// The answer to the host's question "resolvePath". `folder` is absolute.
inline Reply path_from(std::string_view folder, const Json& question) {
  const auto path = text_of(question, "path");
  std::string whole(path == "." ? folder : path);
  if (path != "." && !path.starts_with('/')) whole = concat(folder, folder.ends_with('/') ? "" : "/", path);
  return {Json::object({{"path", std::move(whole)}})};
}

/// The input of `verb`, with each path made absolute.
inline Result<Json> with_paths_from(std::string_view folder, const Link& link, const std::string& verb,
                                    Json input) {
  TENON_TRY(reply, link.call({.kind = "service",
                              .name = std::string(host::resolve_paths.name),
                              .input = encode(host::VerbInput{.input = std::move(input), .verb = verb}),
                              .on_question = [&](const Json& question) -> Result<Reply> {
                                return path_from(folder, question);
                              }}));
  return std::move(reply.json);
}

}  // namespace tenon
