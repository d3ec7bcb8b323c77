// What an editor's user sends, and the commands that they may start it with.
#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/model.hpp"

namespace tenon::acp {

struct Prompt {
  std::string words;
  std::vector<model::Part> attachments;
};

Result<Prompt> prompt_in(const Call& call, const Json& blocks);

Json commands_in(const Call& call);

}  // namespace tenon::acp
