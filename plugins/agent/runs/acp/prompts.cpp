#include "acp/prompts.hpp"

#include "chat/mentions.hpp"
#include "commands.hpp"
#include "tenon/support/content.hpp"
#include "tenon/support/url.hpp"

namespace tenon::acp {

Result<Prompt> prompt_in(const Call& call, const Json& blocks) {
  Prompt prompt;
  for (const Json& block : blocks) {
    const auto type = text_of(block, "type");
    const auto uri = text_of(block, "uri");
    if (!is_block(block) || type == "audio")
      return fail(Code::validation,
                  concat("a prompt has a block of the type '", type, "' that cannot be used"),
                  "Send text, pictures and files.");
    if (type == "image") {
      prompt.attachments.push_back({.type = model::PartType::image,
                                    .text = block["data"],
                                    .media_type = block["mimeType"],
                                    .untrusted = true});
    } else if (type == "resource") {
      prompt.attachments.push_back({.text = block_as_text(block), .untrusted = true});
    }
    if (type != "image") {
      const bool is_glued = type != "text" && !prompt.words.empty() &&
                            !contains(" \n", prompt.words.substr(prompt.words.size() - 1));
      prompt.words += concat(is_glued ? " " : "",
                             type == "resource" ? text_of(block["resource"], "uri") : block_as_text(block));
    }
    if (type != "resource_link" || !uri.starts_with("file:///")) continue;
    TENON_TRY(part, runs::part_for(call, url::decode_leniently(uri.substr(7, uri.find_first_of("#?") - 7))));
    prompt.attachments.push_back(std::move(part));
  }
  prompt.words = std::string(trim(prompt.words));
  if (prompt.words.empty() && prompt.attachments.empty())
    return fail(Code::validation, "the prompt is empty", "Say what the agent should do.");
  if (prompt.words.empty()) prompt.words = "See above.";
  return prompt;
}

Json commands_in(const Call& call) {
  Json commands{{{"name", "diff"}, {"description", "Show what the last answer changed"}},
                {{"name", "undo"}, {"description", "Restore the files that the last answer changed"}},
                {{"name", "compact"}, {"description", "Summarise the thread so far, to save tokens"}}};
  for (const auto& [name, description] : runs::known_commands(call))
    commands.push_back({{"name", name}, {"description", description}, {"input", {{"hint", "arguments"}}}});
  return commands;
}

}  // namespace tenon::acp
