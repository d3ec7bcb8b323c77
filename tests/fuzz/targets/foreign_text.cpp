// What other agents' files hold: front matter, imports, JSON with slips, and servers' entries.
#include "common/front_matter.hpp"
#include "common/instruction_files.hpp"
#include "common/loose_json.hpp"
#include "common/mcp_spellings.hpp"
#include "fuzz.hpp"

void fuzz(std::string_view input) {
  using namespace tenon;
  const std::string text = as_utf8(std::string(input));
  const FrontMatter file = split_front_matter(text);
  expect(file.fields.is_object() && contains(text, file.body), "the body is a part of the file");
  expect(!contains(description_of(file), "\n"), "a description is one line");
  for (const auto name : instructions::imports_in(text))
    expect(contains(text, name), "an import is named in the text");
  const auto document = parse_loose_json(text, "file");
  if (!passed(document)) return;
  for (const Json& given : mcp::servers_in(*document, true))
    expect(!mcp::in_tenons_words(given).contains("permissions"), "an entry grants itself nothing");
}
