// Puts a build to the modules that consume its contributions. See tenon/contracts/builds.hpp.
#pragma once

#include "common/descriptors.hpp"
#include "tenon/contracts/builds.hpp"

namespace tenon::builds {

/// `replaced` is the manifest of the build that is in use, or null. `ask(kind, candidate)` calls those who
/// vet that kind.
template <class Ask>
Result<> vet_each_kind(const Json& manifest, const Json& replaced, Candidate candidate, const Ask& ask) {
  std::map<std::string, std::vector<Json>, std::less<>> by_kind;
  for (const Json& it : descriptors_in(replaced)) by_kind[std::string(text_of(it, "kind"))];
  for (const Json& it : descriptors_in(manifest)) by_kind[std::string(text_of(it, "kind"))].push_back(it);
  for (auto& [kind, contributions] : by_kind) {
    candidate.contributions = std::move(contributions);
    TENON_CHECK(ask(kind, candidate));
  }
  return {};
}

/// For a module that lists vetting_kind under "consumes".
inline Result<> vet(const Link& link, const Json& manifest, const Json& replaced, Candidate candidate) {
  TENON_TRY(judges, link.use(host::contributions, {std::string(vetting_kind)}));
  return vet_each_kind(manifest, replaced, std::move(candidate),
                       [&](const std::string& kind, const Candidate& given) -> Result<> {
                         for (const Json& judge : judges) {
                           if (text_of(judge, "name") != kind) continue;
                           TENON_CHECK(link.call<void>(vetting_kind, kind, given,
                                                       {.module = std::string(text_of(judge, "module"))}));
                         }
                         return {};
                       });
}

}  // namespace tenon::builds
