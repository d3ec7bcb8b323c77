# shellcheck shell=bash
# The repository that tenon.lock names. Its commit is the same each time.
mkdir -p .claude-plugin skills/minutes
echo '{"name": "kit", "version": "1.0.0"}' >.claude-plugin/plugin.json
printf -- '---\nname: minutes\ndescription: Write minutes.\n---\nOne line a decision.\n' >skills/minutes/SKILL.md
export GIT_{AUTHOR,COMMITTER}_{NAME=Test,EMAIL=test@example.org,DATE='2027-01-01 00:00 +0000'}
git init -q
git add -A
git commit -qm First
