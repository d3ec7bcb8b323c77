# shellcheck shell=bash
# What each run's command did.
echo more >>edited
echo run >dirty
rm -r removed untracked link tree
mkdir new
echo new >new/file
echo again >out/built
