#!/usr/bin/env bash
# module.json passes the input as arguments, after a --. What this prints is the result.
set -euo pipefail
shift

printf 'Hello, %s!' "$1"
