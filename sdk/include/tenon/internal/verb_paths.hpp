// A verb trusts its path arguments, so each door puts an agent's to the path rules first.
#pragma once

#include "tenon/contracts/workspace.hpp"

namespace tenon::workspace {

/// The answer to the host's question "resolvePath". `path` is absolute, or relative to the project root.
inline Result<Reply> resolve_argument(const Link& link, const std::string& path, bool write,
                                      const CallOptions& options = {}) {
  TENON_TRY(target, link.use(decide, {path, write}, options));
  if (!target.allowed) return fail(target.refusal());
  if (!target.real_path) return fail(Code::not_found, concat(path, " is not a real file"), "Name a file.");
  const auto answer = [](const std::string& real) { return Reply{Json::object({{"path", real}})}; };

  // A link within the project stays one, as at the terminal: a verb may mean the link itself.
  const std::string name = path.substr(path.rfind('/') + 1);
  if (target.path.starts_with('/') || name.empty() || name == "." || name == "..")
    return answer(*target.real_path);
  const auto folder = link.use(decide, {path.substr(0, path.size() - name.size()) + '.', false}, options);
  if (!folder || !folder->real_path || folder->path.starts_with('/')) return answer(*target.real_path);
  return answer(concat(*folder->real_path, '/', name));
}

}  // namespace tenon::workspace
