// The modules' catalogs.
#pragma once

#include "tenon/contracts/i18n.hpp"
#include "tenon/tenon.hpp"

namespace tenon::i18n {

struct ModuleCatalogs {
  std::map<std::string, Catalog> by_tag;
  std::string default_tag = "en";
};

/// By module. One that is malformed is its module's error.
using Catalogs = std::map<std::string, Result<ModuleCatalogs>>;

Result<Catalogs> read_catalogs(const Link& link);

void add_formatting(Module& module);
void add_check_verb(Module& module);

}  // namespace tenon::i18n
