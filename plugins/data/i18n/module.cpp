#include "catalogs.hpp"

TENON_MODULE(module) {
  tenon::i18n::add_formatting(module);
  tenon::i18n::add_check_verb(module);
}
