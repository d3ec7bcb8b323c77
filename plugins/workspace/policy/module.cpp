#include "contributions.hpp"

TENON_MODULE(module) {
  tenon::policy::add_shell_guard(module);
  tenon::policy::add_patch_guard(module);
  tenon::policy::add_explain_verb(module);
}
