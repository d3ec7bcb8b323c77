#include "transport/bedrock.hpp"

#include "common/environment.hpp"

namespace tenon::providers {

std::optional<aws::Credentials> bedrock_credentials(const Endpoint& endpoint) {
  constexpr const char* key_variable = "AWS_BEARER_TOKEN_BEDROCK";
  const auto value_of = [](const char* name) { return std::string(trim(environment_variable(name))); };
  if (endpoint.api_key_env != key_variable || !value_of(key_variable).empty() ||
      (endpoint.api_key_command && !endpoint.api_key_command->empty()))
    return std::nullopt;
  aws::Credentials found{value_of("AWS_ACCESS_KEY_ID"), value_of("AWS_SECRET_ACCESS_KEY"),
                         value_of("AWS_SESSION_TOKEN"), value_of("AWS_REGION"), "bedrock-mantle"};
  const auto labels = split(endpoint.base_url, '.');
  if (labels.size() > 2 && labels[0].ends_with("//bedrock-mantle")) found.region = labels[1];
  if (found.access_key.empty() || found.secret_key.empty() || found.region.empty()) return std::nullopt;
  return found;
}

void sign_for_bedrock(http::Request& request, std::string_view body, const aws::Credentials& credentials) {
  const auto address = url::parse(request.url);
  if (!address) return;  // The http module says what is wrong with it.
  const aws::Request plain{request.method, *address, url::parse_query(address->query).value_or(url::Query())};
  for (auto& [name, value] : aws::signed_request(plain, body, credentials, now_ms()).headers)
    request.headers[name] = std::move(value);
}

}  // namespace tenon::providers
