#include "catalog.hpp"

#include "cron/times.hpp"
#include "tenon/support/clock.hpp"

namespace tenon::jobs {
namespace {

Result<Declared> read_declaration(const Call& call, const Json& descriptor) {
  TENON_CHECK(call.use(host::validate, {schema_of<Policy>(Direction::output), descriptor}));
  TENON_TRY(policy, decode<Policy>(descriptor));
  if (policy.cron) TENON_CHECK(next_time(*policy.cron, policy.time_zone, now_ms()));
  return Declared{std::string(text_of(descriptor, "name")),
                  std::string(text_of(descriptor, "module")),
                  std::string(text_of(descriptor, "description")),
                  std::move(policy),
                  member(descriptor, "payloadSchema"),
                  is_true(descriptor, "internal")};
}

}  // namespace

std::vector<std::string> job_names(const Declarations& jobs) {
  std::vector<std::string> names;
  names.reserve(jobs.size());
  for (const auto& [name, job] : jobs) names.push_back(name);
  return names;
}

bool within_reach(const CallInfo& caller, std::string_view name) {
  return !caller.from_confined || name.starts_with(concat(caller.from.value_or("?"), '.'));
}

Result<std::shared_ptr<const Declarations>> Catalog::all(const Call& call) {
  TENON_TRY(revision, call.use(host::revision));
  if (const std::scoped_lock lock(mutex_); known_ && revision_ == revision) return known_;
  TENON_TRY(listed, call.use(host::contributions, {std::string(job_kind)}));
  auto found = std::make_shared<Declarations>();
  for (const Json& descriptor : listed) {
    const std::string name(text_of(descriptor, "name"));
    const auto module = text_of(descriptor, "module");
    const auto whose = concat("the job '", name, "' of module '", module, "'");
    if (!name.starts_with(concat(module, '.'))) {
      // It never takes the place of the module that has the name by right.
      found->try_emplace(name, fail(Code::validation, concat(whose, " is named wrongly"),
                                    concat("Start its name with '", module, ".'.")));
      continue;
    }
    auto declared = read_declaration(call, descriptor);
    if (!declared) declared.error().message = concat(whose, ": ", declared.error().message);
    found->insert_or_assign(name, std::move(declared));
  }
  TENON_CHECK(call.proceed());
  const std::scoped_lock lock(mutex_);
  revision_ = revision;
  return known_ = std::move(found);
}

Result<Declared> Catalog::admit(const Call& call, const std::string& name, const Json* payload) {
  if (!within_reach(call.info(), name))
    return fail(Code::forbidden, concat("a confined module may not use the job '", name, "'"),
                "Name one of its own.");
  TENON_TRY(known, all(call));
  const auto found = known->find(name);
  if (found == known->end()) {
    return fail(Code::not_found, concat("no job is named '", name, "'"),
                did_you_mean(name, job_names(*known), "`tenon job stats` shows the names."));
  }
  TENON_CHECK(found->second);
  if (payload != nullptr && found->second->payload_schema.is_object()) {
    if (auto valid = call.use(host::validate, {found->second->payload_schema, *payload}); !valid) {
      Error& error = valid.error();
      error.message = concat("the payload of job '", name, "': ", error.message);
      if (error.has_reason(invalid_value)) error.detail->field.insert(0, "/payload");
      return fail(std::move(error));
    }
  }
  return found->second;
}

}  // namespace tenon::jobs
