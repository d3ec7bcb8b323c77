#include "contributions.hpp"

TENON_MODULE(module) {
  tenon::audit::add_tables(module);
  tenon::audit::add_calls(module);
  tenon::audit::add_changes(module);
  tenon::audit::add_entry_verbs(module);
}
