#include "cli/builtin/contributions.hpp"
#include "cli/render.hpp"
#include "common/environment.hpp"
#include "tenon/contracts/asking.hpp"
#include "tenon/support/file.hpp"

namespace tenon::runtime {
namespace {

struct SettingRow {
  std::string key;
  Json value;
  std::string source;
  static constexpr auto fields =
      tenon::fields(field("key", &SettingRow::key), field("value", &SettingRow::value),
                    field("source", &SettingRow::source));
};

/// Settings get pasted into bug reports, so keys, tokens and the password and query of a URL are not shown.
Json without_secrets(Json value, std::string_view key) {
  const auto name = lower_case(key);
  if (value.is_structured()) {
    for (const auto& [inner, item] : value.items())
      item = without_secrets(item, value.is_object() ? inner : key);
  }
  if (!value.is_string()) return value;
  for (const char* ending : {"key", "token", "secret", "password", "authorization"}) {
    if (name.ends_with(ending)) return "(hidden)";
  }
  auto& text = value.get_ref<std::string&>();
  const auto scheme = text.find("://");
  if (scheme == std::string::npos) return value;
  if (const auto query = text.find('?', scheme); query != std::string::npos)
    text.replace(query + 1, text.size(), "(hidden)");
  const auto colon = text.find(':', scheme + 3);
  const auto at = text.rfind('@', text.find_first_of("/ ", scheme + 3));
  if (at != std::string::npos && colon < at) text.replace(colon + 1, at - colon - 1, "(hidden)");
  return value;
}

void add_setting_rows(std::vector<SettingRow>& rows, const SettingsView& view, const Json& value,
                      const std::string& pointer) {
  const auto source_at = [&](std::string at) {
    while (!at.empty() && !view.sources.contains(at)) at.erase(at.rfind('/'));
    return at.empty() ? Source() : view.sources.at(at);
  };
  const bool joined =
      value.is_array() && !value.empty() && source_at(pointer + "/0").layer != source_at(pointer).layer;
  if (value.is_object() || joined) {
    for (const auto& [key, item] : value.items())
      add_setting_rows(rows, view, item, pointer_below(pointer, key));
    return;
  }
  const auto key = schema::readable_path(pointer);
  rows.push_back({key, without_secrets(value, pointer), source_at(pointer).place()});
}

Result<std::vector<SettingRow>> show_settings(const Nothing& /*input*/, Call& call) {
  const Kernel& kernel = kernel_of(call);
  const auto view = kernel.settings.all(kernel.catalog);
  std::vector<SettingRow> rows;
  add_setting_rows(rows, view, view.values, "");
  KnownSecrets marked;
  for (const Module* module : kernel.catalog.boot_order()) kernel.settings.find_secrets(*module, marked);
  for (SettingRow& row : rows) {
    if (marked.is_within(row.value)) row.value = "(hidden)";
  }
  return rows;
}

std::string settings_table(const std::vector<SettingRow>& settings) {
  std::vector<Row> rows;
  rows.reserve(settings.size());
  for (const auto& it : settings) rows.push_back({it.key, dump(it.value), it.source});
  return printable(align_rows(rows));
}

struct Choices {
  std::optional<std::string> model;
  std::optional<std::string> mode;
  static constexpr auto fields =
      tenon::fields(field("model", &Choices::model, "The agent's model, as PROVIDER:ID"));
};

/// What the flags leave open, a person at the terminal is asked for.
Result<Choices> complete(Choices chosen, const Call& call) {
  if (const auto mode = environment_variable("TENON_MODE"); !mode.empty()) chosen.mode = mode;
  Json wanted = Json::object();
  if (!chosen.model)
    wanted["model"] = {{"type", "string"}, {"title", "Model, as PROVIDER:ID, or Enter for none"}};
  if (!chosen.mode) {
    wanted["mode"] = {{"type", "string"},
                      {"enum", {"ask", "auto"}},
                      {"default", "ask"},
                      {"title", "Mode. In auto, what can be undone runs unasked"}};
  }
  const bool asks = !wanted.empty() && !call.info().caller.assume_yes &&
                    asking::caller_answers(call, asking::elicitation_method);
  TENON_TRY(given, asks ? asking::elicit(call, "Set up the agent for this project.",
                                         {{"type", "object"}, {"properties", wanted}})
                        : asking::Elicited());
  const Json answers = given.content.value_or(Json());
  if (!text_of(answers, "model").empty()) chosen.model = text_of(answers, "model");
  if (answers.contains("mode")) chosen.mode = text_of(answers, "mode");
  if (!chosen.model || trim(*chosen.model, ":").find(':') != std::string_view::npos) return chosen;
  return fail_at("/model", concat("'", *chosen.model, "' is not PROVIDER:ID"),
                 "Write it as in ollama:qwen3.");
}

Result<Json> init_project(const Choices& input, Call& call) {
  const Kernel& kernel = kernel_of(call);
  const auto file = kernel.places.root / settings_file_name;
  TENON_TRY(chosen, is_present(file) ? input : complete(input, call));
  Json values{{"language", Json::object()}, {"modules", {{"disabled", Json::array()}}}};
  if (chosen.model) values["model"] = *chosen.model;
  if (chosen.mode) values["permissions"]["mode"] = *chosen.mode;
  const std::string content = dump(values, 2) + '\n';
  const Descriptor created(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!created && errno == EEXIST)
    return fail(Code::conflict, concat(file.native(), " already exists"), "Edit it instead.");
  if (!created) return fail(system_error("create", file.native()));
  if (auto written = write_all(created.get(), content, file.native()); !written) {
    ::unlink(file.c_str());
    return fail(written.error());
  }
  TENON_CHECK(TrustStore(kernel.places.state).give(file, content));
  call.attach(concat("Created ", file.native(),
                     ". After you edit it, run `tenon trust`; `tenon config show` lists what applies.\n"));
  return Json{{"path", file.native()}};
}

}  // namespace

void add_settings_verbs(tenon::Module& module) {
  module.verb("init", "Create the project's settings file, with a model and a mode", init_project)
      .set("priority", 10);
  module.verb("config show", "Show each setting with its source", show_settings)
      .read_only()
      .render(settings_table);
}

}  // namespace tenon::runtime
