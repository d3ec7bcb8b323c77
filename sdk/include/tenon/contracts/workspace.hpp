// The `workspace` module: the path rules, the jail, virtual files, the gate and undo.
//
// A path is one in the agent's view: relative to the project root, or absolute. The view holds the project
// at its real path, a private /tmp, the virtual files and the folders that settings add. A path in a result
// is relative to the root where it lies in the project ("." for the root), and absolute elsewhere.
//
// A path outside the view, or a hidden one, is `forbidden`. A refused write is `read_only`, with its hint.
#pragma once

#include "tenon/contracts/workspace/changing.hpp"
#include "tenon/contracts/workspace/gate.hpp"
#include "tenon/contracts/workspace/reading.hpp"
#include "tenon/contracts/workspace/rules.hpp"
#include "tenon/contracts/workspace/sessions.hpp"
#include "tenon/contracts/workspace/undo.hpp"
#include "tenon/contracts/workspace/virtual_files.hpp"
