# shellcheck shell=bash
# A test sources this to run the program named by its first argument in an empty folder.
export LC_ALL=C

# shellcheck disable=SC2034
program=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit
