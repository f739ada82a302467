#!/usr/bin/env bash
# Runs the examples with the jar alone, from a fresh folder. Given JUnit's jars, it runs the tests too.
#   package.sh JDK_BIN JAR EXAMPLES [JUNIT_CLASS_PATH]
# shellcheck source=bindings/fresh_folder.sh
source "$(dirname "$0")/../../fresh_folder.sh"
PATH=$1:$PATH
cp "$2" gpuemit.jar
cp "$3"/*.java .
mkdir unpacked

javac -Xlint:all -Werror -cp gpuemit.jar ./*.java
java=(java -Djava.io.tmpdir=unpacked)
self_contained "${java[@]}" -cp gpuemit.jar:. QuickStart | diff - <(echo '[300, 4000]')
self_contained "${java[@]}" -cp gpuemit.jar:. Split | diff - <(
  printf '%s\n' '0: [102, 105]' '1: [104]' '2: [101, 103]'
)
as_module=(-p gpuemit.jar --add-modules gpuemit)
[[ $(java -version 2>&1) != *'version "1.8'* ]] || as_module=(-cp gpuemit.jar:.)
self_contained "${java[@]}" "${as_module[@]}" FilterTable | diff - <(
  printf '%s\n' 'Zurich-2 31.5 12' 'Quito-1 33.0 null' 'Osaka-12 30.25 3'
)

# With nowhere to unpack, it takes the folder that a property names, or an installed library.
java=(java -Djava.io.tmpdir=absent -cp gpuemit.jar:.)
self_contained "${java[@]}" -Dgpuemit.tmpdir=unpacked QuickStart | diff - <(echo '[300, 4000]')
mkdir installed
(cd installed && jar xf ../gpuemit.jar gpuemit)
self_contained "${java[@]}" -Djava.library.path="$(echo "$PWD"/installed/gpuemit/*/)" QuickStart |
  diff - <(echo '[300, 4000]')
if "${java[@]}" -Djava.library.path=absent QuickStart 2>message; then exit 1; fi
grep -F 'Set gpuemit.tmpdir' message

# Fails if the jar left its libraries behind.
rmdir unpacked

(($# > 3)) || exit 0
tests=$(dirname "$0")
mkdir tests
javac -cp "gpuemit.jar:$4" -d tests "$tests"/*.java
cc -shared -fPIC -I"$tests/../../../include" -I"$1/../include"{,/linux} -o libown_code.so \
  "$tests/own_code.c" installed/gpuemit/*/libgpuemit.so.1
self_contained java -Xcheck:jni -Djava.io.tmpdir="$PWD" -Djava.library.path=. \
  -cp "tests:gpuemit.jar:$4" org.junit.platform.console.ConsoleLauncher \
  --scan-class-path=tests --fail-if-no-tests --disable-banner --details=summary
