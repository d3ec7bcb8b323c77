// `tenon i18n check`.
#include "catalogs.hpp"
#include "message.hpp"

namespace tenon::i18n {
namespace {

struct Finding {
  std::string module;
  std::string locale;
  std::string key;
  std::string problem;
  static constexpr auto fields =
      tenon::fields(field("module", &Finding::module), field("locale", &Finding::locale),
                    field("key", &Finding::key), field("problem", &Finding::problem));
};

/// A translation may leave an argument out, but its callers know of no further one.
std::string problem_of(const std::string& pattern, const Catalog& standard, const std::string& key) {
  const auto names = arguments_of(pattern);
  if (!names) return names.error().message;
  if (!standard.messages.contains(key)) return "the default language lacks it";
  const auto known = arguments_of(standard.messages.at(key));
  for (const auto& name : *names) {
    if (known && !has(*known, name)) return concat("the default language has no argument '", name, "'");
  }
  return "";
}

void check_module(const std::string& module, ModuleCatalogs own, std::vector<Finding>& findings) {
  const Catalog& standard = own.by_tag[own.default_tag];
  for (const auto& [tag, catalog] : own.by_tag) {
    for (const auto& [key, pattern] : catalog.messages) {
      if (auto problem = problem_of(pattern, standard, key); !problem.empty())
        findings.push_back({module, tag, key, std::move(problem)});
    }
    // A region's catalog holds only what differs from its language's.
    if (contains(tag, "-") && own.by_tag.contains(tag.substr(0, tag.rfind('-')))) continue;
    for (const auto& [key, pattern] : standard.messages) {
      if (!catalog.messages.contains(key)) findings.push_back({module, tag, key, "it is not translated"});
    }
  }
}

Result<std::vector<Finding>> check_all(const Nothing& /*input*/, Call& call) {
  TENON_TRY(all, read_catalogs(call));
  std::vector<Finding> findings;
  for (const auto& [module, own] : all) {
    if (own) check_module(module, *own, findings);
    if (!own) findings.push_back({.module = module, .problem = own.error().message});
  }
  if (!findings.empty()) call.set_status(1);
  return findings;
}

}  // namespace

void add_check_verb(Module& module) {
  module.verb("i18n check", "List the messages that are malformed or not translated", check_all).read_only();
}

}  // namespace tenon::i18n
