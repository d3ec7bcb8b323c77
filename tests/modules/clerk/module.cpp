#include <tenon/contracts/db.hpp>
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
  Json input = step.value("input", Json::object());
  for (const char* key : {"transaction", "handle", "subscription"}) {
    if (member(input, key).is_string()) input[key] = member(handles, text_of(input, key));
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

}  // namespace

TENON_MODULE(module) {
  module.tool("clerk", "Take steps",
              [](const Json& input, Call& call) { return take_steps(input.at("steps"), {}, call); });
}
