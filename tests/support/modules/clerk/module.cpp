#include <csignal>
#include <tenon/contracts/db.hpp>
#include <tenon/contracts/jobs.hpp>
#include <tenon/support/base64.hpp>
#include <tenon/support/file.hpp>
#include <tenon/tenon.hpp>

namespace {

using namespace tenon;

/// As db.execute, but a blob is {"base64": ...}.
Result<Json> run_with_blobs(const Json& input, const Call& call) {
  TENON_TRY(batch, decode<db::Batch>(input));
  for (auto& statement : batch.statements) {
    for (Json& value : statement.params) {
      if (value.contains("base64")) value = db::blob(from_base64(text_of(value, "base64")).value());
    }
  }
  TENON_TRY(results, db::run(call, std::move(batch)));
  for (Json& value : results.at(results.size() - 1).rows.at(0)) {
    if (value.is_binary()) value = {{"base64", base64(db::bytes_of(value))}};
  }
  return encode(results);
}

Result<Json> take_step(const Json& step, const Json& handles, const Call& call) {
  const auto mark = [&](const char* key) {
    return call.instance().root().parent_path() / text_of(step, key);
  };
  if (step.contains("mark")) return replace_file(mark("mark"), "").map([] { return Json(); });
  if (step.contains("await")) {
    while (!std::filesystem::exists(mark("await"))) {
      TENON_CHECK(call.proceed());
      ::usleep(2000);
    }
    return Json();
  }
  if (step.contains("nanoid")) return Json(db::nanoid(step["nanoid"]));
  if (step.contains("info")) return encode(call.info().caller);
  if (step.contains("fail")) return fail(code_named(text_of(step, "fail")), "it was told to fail");
  if (step.contains("kill")) std::raise(SIGKILL);
  Json input = step.value("input", Json::object());
  for (const char* key : {"transaction", "handle", "subscription", "id", "lease"}) {
    if (handles.contains(text_of(input, key))) input[key] = member(handles, text_of(input, key));
  }
  if (step.contains("blobs")) return run_with_blobs(input, call);
  TENON_TRY(options, decode<CallOptions>(step.value("options", Json::object())));
  return call.call(text_of(step, "kind", "service"), text_of(step, "use"), input, options);
}

/// A step is {"use": SERVICE, "input"}, {"mark": FILE} or {"await": FILE}. With "as", a later input can name
/// the handle that it gives. With "try", its error is its result.
Result<Json> take_steps(const Json& steps, Json handles, const Call& call) {
  Json results = Json::array();
  for (const Json& step : steps) {
    auto result = take_step(step, handles, call);
    if (!result && !step.contains("try")) return result;
    if (result && step.contains("as")) handles[std::string(text_of(step, "as"))] = member(*result, "handle");
    results.push_back(result ? std::move(*result) : Json{{"error", error_to_json(result.error())}});
  }
  return results;
}

struct Errand {
  std::vector<Json> steps;
  std::optional<std::vector<Json>> later;
  static constexpr auto fields = tenon::fields(field("steps", &Errand::steps).defaulted(),
                                               field("later", &Errand::later, "After the first attempt"));
};

/// The steps know the attempt's transaction as "job".
Result<Json> run_errand(const jobs::Attempt<Errand>& job, Call& call) {
  const auto& [steps, later] = job.payload;
  return take_steps(job.attempt > 1 && later ? *later : steps,
                    {{"job", encode(job.transaction)}, {"id", job.id}, {"lease", job.lease}}, call);
}

}  // namespace

TENON_MODULE(module) {
  module.tool("clerk", "Take steps",
              [](const Json& input, Call& call) { return take_steps(input.at("steps"), {}, call); });
  const auto declare = [&](std::string_view name, const jobs::Policy& policy) {
    jobs::handle(module, jobs::Job<Errand>{name, "Takes steps"}, run_errand, policy);
  };
  declare("clerk.transacted", {.backoff_seconds = 0.05});
  declare("clerk.plain", {.backoff_seconds = 0.05, .transactional = false});
  declare("clerk.patient", {.backoff_seconds = 1000, .timeout_seconds = 0.2});
  declare("clerk.yearly", {.cron = "@yearly", .time_zone = "Europe/Berlin"});
}
