# What a newcomer does with an installed `tenon`, with only bash and git beside it. Each step prints one line.
set -euo pipefail
cd "$(mktemp -d "$HOME/steps-XXXXXX")"
export TENON_HOME=$PWD/home

add_script_module() {
  tenon module new greeter --lang shell >&2
  tenon bundle install greeter --allow-unsigned >&2
  echo "module: $(tenon greeter hello Ada)"
  grep -q dist greeter/.gitignore
}

# The module becomes a plugin, whose server starts the `tenon` on PATH.
start_exported_plugin() {
  tenon bundle export greeter --format claude -o exported >&2
  coproc server { TENON_HOME=$PWD/other-home exported/server/start; }
  local reply
  echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}' >&"${server[1]}"
  read -r -t 120 reply <&"${server[0]}"
  echo '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"greeter_hello","arguments":{"name":"Bo"}}}' >&"${server[1]}"
  read -r -t 120 reply <&"${server[0]}"
  echo "exported: $(tenon json query -r '.result.content[0].text' <<<"$reply")"
  local input=${server[1]}
  exec {input}>&-
}

add_plugin() {
  mkdir -p kit/.claude-plugin
  echo '{"name": "kit", "version": "1.0.0"}' >kit/.claude-plugin/plugin.json
  # shellcheck disable=SC2016
  echo '{"mcpServers": {"kit": {"command": "bash", "args": ["${CLAUDE_PLUGIN_ROOT}/server"]}}}' >kit/.mcp.json
  cat >kit/server <<'END'
while read -r line; do
  [[ $line =~ \"id\":([^,}]+) ]] || continue
  case $line in
    *'"initialize"'*) answer='"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}}' ;;
    *tools/list*) answer='"result":{"tools":[{"name":"ping","inputSchema":{"type":"object"}}]}' ;;
    *tools/call*) answer='"result":{"content":[{"type":"text","text":"pong"}]}' ;;
    *) answer='"error":{"code":-32601,"message":"unknown"}' ;;
  esac
  echo "{\"jsonrpc\":\"2.0\",\"id\":${BASH_REMATCH[1]},$answer}"
done
END
  tenon bundle install ./kit --allow-unsigned >&2
  echo "plugin: $(tenon --yes mcp kit ping)"
}

run_an_agent() {
  echo '[{"calls": [{"name": "shell", "input": {"command": "echo made >made.txt"}}]}, {"text": "Done."}]' >../script.json
  tenon --yes run "Make a file." --model script:../script.json >&2
  echo "run: $(cat made.txt)"
}

open_the_console() {
  coproc served { exec tenon serve --listen 127.0.0.1:0 2>&1; }
  local line page
  until [[ ${line:-} =~ http://127.0.0.1:([0-9]+) ]]; do read -r -t 120 line <&"${served[0]}"; done
  exec {page}<>"/dev/tcp/127.0.0.1/${BASH_REMATCH[1]}"
  printf 'GET /console/ HTTP/1.1\r\nHost: 127.0.0.1:%s\r\nConnection: close\r\n\r\n' "${BASH_REMATCH[1]}" >&"$page"
  echo "console: $(grep -aio '<!doctype html>' <&"$page")"
  # shellcheck disable=SC2154
  kill "$served_PID"
}

use_the_libraries() {
  echo needle >a.txt
  tenon kv set colour blue >&2
  tenon kv get colour | grep blue >&2
  tenon --json tool call grep --input '{"pattern": "needle"}' | grep a.txt >&2
  tenon datetime --time 2030-07-01T12:00:00Z --to-zone Asia/Tokyo | grep 21:00 >&2
  tenon schedule preview '0 9 * * *' --time-zone Asia/Tokyo --count 1 | grep T00:00 >&2
  tenon -C .. bundle pack greeter -o greeter.tenon >&2
  TENON_MODULES_ENABLED=i18n tenon doctor >&2
}

add_script_module
add_plugin
(start_exported_plugin)
[[ ${1:-} != without-namespaces ]] || exit 0
git init -q shop
cd shop
echo "sandbox: $(tenon sh -c 'touch .git/x 2>/dev/null || tenon calc "6 * 7"' 2>/dev/null)"
run_an_agent
(open_the_console)
use_the_libraries
