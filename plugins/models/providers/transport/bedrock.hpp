// Without a Bedrock API key, requests are signed with the AWS access key in the environment.
#pragma once

#include "common/sigv4.hpp"
#include "lenient.hpp"

namespace tenon::providers {

/// Nothing unless the endpoint wants Bedrock's key, that is missing, and an access key is there.
std::optional<aws::Credentials> bedrock_credentials(const Endpoint& endpoint);

void sign_for_bedrock(http::Request& request, std::string_view body, const aws::Credentials& credentials);

}  // namespace tenon::providers
