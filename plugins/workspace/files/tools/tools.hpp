#pragma once

#include "look_alikes.hpp"
#include "tenon/contracts/workspace.hpp"
#include "tenon/tenon.hpp"

namespace tenon::files {

void add_read_file(Module& module);
void add_list_dir(Module& module);
void add_glob(Module& module);
void add_grep(Module& module);
void add_write_file(Module& module);
void add_edit_file(Module& module);
void add_move_file(Module& module);
void add_delete_file(Module& module);
void add_apply_patch(Module& module);
void add_ripgrep_check(Module& module);

}  // namespace tenon::files
