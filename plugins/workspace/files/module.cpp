#include "tools/tools.hpp"

TENON_MODULE(module) {
  tenon::files::add_read_file(module);
  tenon::files::add_list_dir(module);
  tenon::files::add_glob(module);
  tenon::files::add_grep(module);
  tenon::files::add_write_file(module);
  tenon::files::add_edit_file(module);
  tenon::files::add_move_file(module);
  tenon::files::add_delete_file(module);
  tenon::files::add_apply_patch(module);
  tenon::files::add_ripgrep_check(module);
}
