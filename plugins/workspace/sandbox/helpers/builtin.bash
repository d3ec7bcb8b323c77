# shellcheck shell=bash
# Read by the sandbox's own bash as it starts. Where the builtin cannot be loaded, the program serves.
unset BASH_ENV
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 502)); then
  enable -f "${BASH_SOURCE[0]%.bash}.so" tenon tenon_gather 2>/dev/null || :
fi
