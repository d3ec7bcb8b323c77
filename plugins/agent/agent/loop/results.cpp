#include "loop/results.hpp"

#include "journal/keys.hpp"
#include "tenon/support/content.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::agent {
namespace {

constexpr std::size_t preview_bytes = 4000;

/// JSON, but with texts of several lines after it as they are: a model copies from them.
std::string readable_result(Json value) {
  if (value.is_string()) return value;
  if (value.is_null()) return "Done.";
  if (!value.is_object()) return dump(value);
  std::string texts;
  std::erase_if(value.get_ref<Json::object_t&>(), [&](const auto& item) {
    const auto* text = item.second.template get_ptr<const std::string*>();
    if (text == nullptr || text->find_first_of("\n\"\\\t") == std::string::npos) return false;
    texts += concat(texts.empty() || texts.ends_with('\n') ? "" : "\n", item.first, ":\n", *text);
    return true;
  });
  return texts.empty() ? dump(value) : concat(dump(value), '\n', texts);
}

std::string spilled(Run& run, const OpenCall& open, const std::string& text) {
  const std::string path = concat("/tmp/tenon-output/", open.key, ".txt");
  const auto saved =
      workspace::apply(run.call, {.operations = {{.path = path, .size = text.size()}}}, text, run.as_agent());
  return concat(both_ends(text, std::min(preview_bytes, run.settings.max_result_bytes)), "\n[The output has ",
                text.size(), " bytes. ",
                saved ? concat("All of it is in ", path, ": search it, or read a part.]")
                      : concat("It could not be saved: ", saved.error().message, ']'));
}

/// Gives the text of a result that is content, and adds its pictures to `parts`.
std::string take_blocks(Json content, const OpenCall& open, std::vector<model::Part>& parts) {
  constexpr std::array viewable{"image/png", "image/jpeg", "image/gif", "image/webp"};
  std::vector<std::string> texts;
  for (Json& block : content["content"]) {
    texts.push_back(block_as_text(block));
    if (text_of(block, "type") != "image" || !has(viewable, text_of(block, "mimeType"))) continue;
    parts.push_back({model::PartType::image, std::move(block["data"]), open.call.id, open.call.name,
                     block["mimeType"], false, parts[0].untrusted});
  }
  // MCP's servers repeat the structure as text, for older clients.
  Json& structure = content["structuredContent"];
  const auto repeats_it = [&](const std::string& text) { return parse_json(text) == structure; };
  if (!structure.is_null() && std::ranges::none_of(texts, repeats_it))
    texts.push_back(readable_result(std::move(structure)));
  return join(texts, "\n");
}

}  // namespace

std::string both_ends(std::string_view text, std::size_t most) {
  if (text.size() <= most) return std::string(text);
  const auto tail = text.substr(utf8_prefix(text, text.size() - most / 2).size());
  return concat(utf8_prefix(text, most / 2), "\n[...]\n", tail);
}

std::string error_text(const Error& error) {
  return concat("error (", name_of(error.code), "): ", error.message,
                error.hint.empty() ? "" : "\nhint: ", error.hint);
}

std::vector<model::Part> result_parts(Run& run, const OpenCall& open, const Result<Reply>& outcome,
                                      bool untrusted, bool rendered) {
  std::vector<model::Part> parts{error_result(open.call, outcome ? "" : error_text(outcome.error()))};
  // An error too may quote a file or a program.
  parts[0].untrusted = untrusted;
  if (outcome) {
    Json value = outcome->json;
    if (const Json& image = member(value, "image");
        member(image, "data").is_string() && member(image, "mediaType").is_string()) {
      parts.push_back({model::PartType::image, image["data"], open.call.id, open.call.name,
                       image["mediaType"], false, untrusted});
      value.erase("image");
    }
    parts[0].error = outcome->status != 0;
    // A result that a hook has replaced has no text.
    rendered &= !outcome->bytes.empty();
    parts[0].text = rendered            ? as_utf8(outcome->bytes)
                    : is_content(value) ? take_blocks(std::move(value), open, parts)
                                        : readable_result(std::move(value));
    if (!rendered && !outcome->bytes.empty())
      parts[0].text += is_utf8(outcome->bytes)
                           ? '\n' + outcome->bytes
                           : concat("\n[", outcome->bytes.size(), " bytes that are not text]");
  }
  parts[0].text =
      without_keys(run.call, std::move(parts[0].text));  // Also for the file that it may spill to.
  if (parts[0].text.size() > run.settings.max_result_bytes) parts[0].text = spilled(run, open, parts[0].text);
  return parts;
}

}  // namespace tenon::agent
