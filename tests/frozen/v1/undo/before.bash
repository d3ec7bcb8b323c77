# shellcheck shell=bash
# The project as the runs found it.
mkdir -p tree/deep out
for name in edited removed dirty tree/deep/file; do echo "$name" >"$name"; done
echo out/ >.gitignore
echo built >out/built
ln -s edited link
chmod 755 removed
touch -d 2001-01-01 edited removed tree/deep/file
git init -q
git add -A
echo "not committed" >dirty
printf '\xff\x00' >untracked
