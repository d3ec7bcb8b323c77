// What a server says about its models: a JSON document a line, for each request in turn.
#include "catalog/readers.hpp"
#include "fuzz.hpp"

void fuzz(std::string_view input) {
  using namespace tenon::providers;
  const auto lines = tenon::split(input, '\n');
  for (ReadCatalog* read : {anthropic_catalog, gemini_catalog, openai_catalog}) {
    for (const std::string_view id : {"", "m"}) {
      std::size_t next = 0;
      const Catalog catalog = read("http://host/v1", id, [&](const std::string& url) -> Fetched {
        expect(url.starts_with("http://host/"), "the key stays with its own host");
        return tenon::parse_json(lines[next++ % lines.size()]).value_or(tenon::Json());
      });
      for (const Offered& model : catalog.models) {
        expect(!model.id.empty() && model.context_tokens != 0U, "a model has a name, and no limit of zero");
        expect(model.input_price.value_or(0) >= 0, "no price is negative");
      }
    }
  }
}
