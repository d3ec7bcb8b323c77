// POST /v1/github/webhook.
#include "route.hpp"

#include "rules.hpp"
#include "tenon/contracts/agent_jobs.hpp"
#include "tenon/contracts/db.hpp"
#include "tenon/contracts/doctor.hpp"
#include "tenon/contracts/host.hpp"
#include "tenon/contracts/server.hpp"
#include "tenon/contracts/signatures.hpp"
#include "tenon/support/url.hpp"

namespace tenon::github {
namespace {

/// GitHub signs no time, so only these rows stop a replay.
constexpr const char* seen_table =
    "CREATE TABLE github_webhook_seen (digest TEXT PRIMARY KEY, received BIGINT NOT NULL)";
constexpr std::uint64_t largest_payload = std::uint64_t{15} << 20;

Result<Delivery> delivery_in(const server::Request& request, std::string_view body) {
  const bool is_form = request.header("content-type").starts_with("application/x-www-form-urlencoded") &&
                       body.starts_with("payload=");
  TENON_TRY(payload, parse_json(is_form ? url::decode(body.substr(8), true).value_or("") : std::string(body),
                                "the payload", {.duplicate_keys = true}));
  const auto event = request.header("x-github-event");
  if (event.empty() || !payload.is_object())
    return fail(Code::validation, "this is no event of GitHub's", "Send X-GitHub-Event, and a JSON object.");
  const auto action = text_of(payload, "action");
  return Delivery{concat(event, action.empty() ? "" : ".", action),
                  std::string(request.header("x-github-delivery")), std::move(payload)};
}

Result<Reply> take_delivery(const server::Request& request, Call& call) {
  const Instance& instance = call.instance();
  TENON_TRY(secrets, signatures::secrets_in(instance.setting("githubWebhook.secretEnv")));
  TENON_TRY(verified,
            signatures::verify(call, {signatures::Scheme::github, secrets, request.headers}, call.bytes()));
  TENON_TRY(delivery, delivery_in(request, call.bytes()));
  std::vector<Rule> rules = call.state<std::vector<Rule>>();
  std::erase_if(rules, [&](const Rule& rule) { return !applies(rule, delivery); });
  Json answer{{"jobs", Json::array()}, {"duplicate", false}};
  if (rules.empty()) return server::json_reply(answer, 202);

  TENON_TRY(transaction, call.use(db::begin));
  TENON_TRY(noted,
            db::query(call, "INSERT INTO github_webhook_seen VALUES ($1, tenon_now()) ON CONFLICT DO NOTHING",
                      {verified.id}, transaction.handle));
  if (noted.changes == 0) rules.clear();
  answer["duplicate"] = noted.changes == 0;
  for (const Rule& rule : rules) {
    const jobs::Options options{.transaction = transaction.handle};
    TENON_TRY(job, rule.run
                       ? agent::enqueue_run(call, task_for(*rule.run, delivery), options)
                       : call.use(jobs::enqueue_service, {options, rule.job.value_or(""), encode(delivery)}));
    answer["jobs"].push_back(job.id);
  }
  TENON_CHECK(call.use(db::commit, transaction));
  return server::json_reply(answer, 202);
}

/// A misspelt `mode` must not leave a run free to make changes.
Result<> read_rules(Instance& instance) {
  if (const Json& given = instance.setting("githubWebhook.rules"); !given.is_null()) {
    if (const auto valid = instance.use(host::validate, {schema_of<std::vector<Rule>>(), given}); !valid)
      return fail(Code::validation, concat("setting githubWebhook.rules: ", valid.error().message),
                  valid.error().hint);
  }
  TENON_TRY(rules, instance.settings<std::vector<Rule>>("githubWebhook.rules"));
  instance.emplace<std::vector<Rule>>(std::move(rules));
  return {};
}

/// Otherwise these would show only once GitHub delivers.
Result<std::vector<doctor::Finding>> examine_rules(const Nothing& /*input*/, Call& call) {
  std::vector<doctor::Finding> findings;
  if (const auto secrets = signatures::secrets_in(call.instance().setting("githubWebhook.secretEnv"));
      !secrets)
    findings.push_back({doctor::Health::warning, secrets.error().message, secrets.error().hint});
  std::map<std::string_view, std::vector<std::string>> known;
  for (const auto kind : {jobs::job_kind, agent::profile_kind}) {
    TENON_TRY(declared, call.use(host::contributions, {std::string(kind)}));
    for (const Json& it : declared) known[kind].emplace_back(text_of(it, "name"));
  }
  for (const auto& [name, members] : call.instance().setting("agents").items())
    known[agent::profile_kind].push_back(name);
  for (const Rule& rule : call.state<std::vector<Rule>>()) {
    const auto kind = rule.run ? agent::profile_kind : jobs::job_kind;
    const auto& name = rule.run ? rule.run->agent : rule.job;
    if (!name || has(known[kind], *name)) continue;
    findings.push_back({doctor::Health::failed,
                        concat("the rule on ", rule.on, ": there is no ", kind, " '", *name, "'"),
                        did_you_mean(*name, known[kind], "Correct it in githubWebhook.rules.")});
  }
  return findings;
}

}  // namespace

void add_route(Module& module) {
  module.init(read_rules);
  module.contribute("doctorCheck", "github-webhook", examine_rules);
  module.data(std::string(db::migration_kind), "seen", encode(db::Migration{1, seen_table}));
  server::route(
      module, "POST /v1/github/webhook",
      {.description = "Takes a signed event from GitHub", .open = true, .max_body_bytes = largest_payload},
      take_delivery);
}

}  // namespace tenon::github
