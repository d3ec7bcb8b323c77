// JSON over HTTP in both directions, signed by the Standard Webhooks scheme.

#include "contributions.hpp"
#include "tenon/contracts/http.hpp"
#include "tenon/contracts/signatures.hpp"
#include "tenon/support/clock.hpp"

namespace tenon::channels {
namespace {

struct WebhookSettings {
  std::string secret_env;
  std::optional<std::string> url;
  std::uint32_t tolerance_seconds = signatures::Verifying().tolerance_seconds;
  static constexpr auto fields = tenon::fields(
      field("secretEnv", &WebhookSettings::secret_env, "The variable with the secret, or with several")
          .not_empty(),
      field("url", &WebhookSettings::url, "Where messages go").pattern("^https?://"),
      field("toleranceSeconds", &WebhookSettings::tolerance_seconds).range(1, 86'400).defaulted());
};

Result<Sent> post_message(const Sending& sending, Call& call) {
  TENON_TRY(settings, decode<WebhookSettings>(sending.channel.settings));
  if (!settings.url)
    return fail(Code::validation, concat("the channel '", sending.channel.name, "' has no `url`"),
                "Set it, or name another channel in `replyVia`.");
  TENON_TRY(secrets, signatures::secrets_in(settings.secret_env));
  // Its type is not an inbound one, so nobody can send it back as a message.
  const std::string body = dump(
      {{"type", "message.outbound"}, {"timestamp", utc_text(now_ms())}, {"data", encode(sending.message)}});
  TENON_TRY(headers, signatures::sign(call, {.secrets = secrets, .id = sending.id}, body));
  headers["content-type"] = "application/json";
  // Only the status counts, so the body is dropped as it comes.
  TENON_TRY(response, http::stream(call,
                                   {.method = "POST",
                                    .url = *settings.url,
                                    .headers = headers,
                                    .decompress = false,
                                    .max_redirects = 0,
                                    .timeout_ms = 30'000},
                                   {}, body));
  if (response.ok()) return Sent{};
  const bool retryable = response.status >= 500 || response.status == 408 || response.status == 429;
  return not_sent({retryable ? Code::unavailable : Code::forbidden,
                   concat("the receiver of channel '", sending.channel.name, "' answered ", response.status),
                   "Check the channel's `url` and its secret."},
                  retryable);
}

Result<Event> event_in(const Json& payload, const std::string& id) {
  const auto type = text_of(payload, "type");
  if (type != "message.received" && type != "message.status") {
    if (!type.empty())
      return Event{.type = EventType::other, .id = id, .data = std::optional<Json>(std::in_place, payload)};
    return fail(Code::validation, "the payload has no `type`",
                R"(Send {"type": "message.received", "data": {"from", "text"}}.)");
  }
  Json data = member(payload, "data").is_object() ? payload["data"] : Json::object();
  data["id"] = id;
  data["type"] = name_of(type == "message.status" ? EventType::status : EventType::message);
  TENON_TRY(event, decode<Event>(std::move(data)));
  if (!trim(event.text).empty()) return std::move(event);
  return fail(Code::validation, "the payload has no data.text",
              R"(Send {"type": "message.received", "data": {"from", "text"}}.)");
}

Result<Received> take_webhook(const Receiving& receiving, Call& call) {
  TENON_TRY(settings, decode<WebhookSettings>(receiving.channel.settings));
  TENON_TRY(secrets, signatures::secrets_in(settings.secret_env));
  auto verified = signatures::verify(call,
                                     {.secrets = secrets,
                                      .headers = receiving.request.headers,
                                      .tolerance_seconds = settings.tolerance_seconds},
                                     call.bytes());
  // A secret of a wrong form is not the sender's fault.
  if (!verified && verified.error().code != Code::unauthorized) verified.error().code = Code::unavailable;
  TENON_CHECK(verified);
  TENON_TRY(payload, parse_json(call.bytes(), "the payload"));
  TENON_TRY(event, event_in(payload, verified->id));
  return Received{{std::move(event)}};
}

}  // namespace

void add_webhook_adapter(Module& module) {
  const Capabilities can{
      .subjects = true, .html = true, .data = true, .settings_schema = schema_of<WebhookSettings>()};
  adapter(module, sender_kind, "webhook", can, post_message);
  adapter(module, receiver_kind, "webhook", can, take_webhook);
}

}  // namespace tenon::channels
