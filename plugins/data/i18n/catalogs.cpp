#include "catalogs.hpp"

#include "tags.hpp"

namespace tenon::i18n {

Result<Catalogs> read_catalogs(const Link& link) {
  TENON_TRY(declared, link.use(host::contributions, {std::string(catalog_kind)}));
  Catalogs all;
  for (Json& descriptor : declared) {
    const std::string module(text_of(descriptor, "module"));
    const std::string name(text_of(descriptor, "name"));
    const std::string tag = normal_tag(name);
    auto catalog = decode<Catalog>(std::move(descriptor));
    auto& own = all[module];
    if (!catalog || tag.empty()) {
      own = fail(Code::validation,
                 concat("the messages '", name, "' of module '", module,
                        "': ", catalog ? "that is no language tag" : catalog.error().message),
                 "Name them such as pt-BR, and give `messages` a text for each key.");
    }
    if (!own) continue;
    if (catalog->is_default) own->default_tag = tag;
    own->by_tag[tag] = std::move(*catalog);
  }
  return all;
}

}  // namespace tenon::i18n
