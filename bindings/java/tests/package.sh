#!/usr/bin/env bash
# Runs the examples with the jar alone, from a fresh folder:  package.sh JDK_BIN JAR EXAMPLES
# shellcheck source=bindings/fresh_folder.sh
source "$(dirname "$0")/../../fresh_folder.sh"
PATH=$1:$PATH
cp "$2" gpuemit.jar
cp "$3"/*.java .
mkdir unpacked

javac -Xlint:all -Werror -cp gpuemit.jar ./*.java
java=(java -Djava.io.tmpdir=unpacked)
self_contained "${java[@]}" -cp gpuemit.jar:. QuickStart | diff - <(echo '[300, 4000]')
self_contained "${java[@]}" -p gpuemit.jar --add-modules gpuemit FilterTable | diff - <(
  printf '%s\n' 'Zurich-2 31.5 12' 'Quito-1 33.0 null' 'Osaka-12 30.25 3'
)
# Fails if the jar left its libraries behind.
rmdir unpacked
