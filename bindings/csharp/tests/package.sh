#!/usr/bin/env bash
# Builds the examples and the tests from a folder feed, in a fresh folder, and runs them:
#   package.sh DOTNET PACKAGE EXAMPLES
# shellcheck source=bindings/fresh_folder.sh
source "$(dirname "$0")/../../fresh_folder.sh"
export LC_ALL=C
dotnet=$1
mkdir feed
cp "$2" feed
cp -r "$3"/{Crop,QuickStart,Split} "$(dirname "$0")" .
for name in Crop QuickStart Split tests; do
  bash "$(dirname "$0")/../dotnet.sh" "$dotnet" build "$name" "$PWD/feed" "$PWD/work" \
    -warnaserror --output "$name/out"
done

self_contained "$dotnet" QuickStart/out/QuickStart.dll | diff - <(echo '300 4000')
"$dotnet" Split/out/Split.dll | diff - <(printf '%s\n' '0: 102 105' '1: 104' '2: 101 103')
"$dotnet" tests/out/Tests.dll

# The assemblies must not name the folders that they were built in.
for assembly in work/packages/gpuemit/*/lib/*/GpuEmit.dll; do
  if tr -d '\0' <"$assembly" | grep -aFo -e "$(dirname "$2")" -e "${3%/examples/*}"; then exit 1; fi
done

if command -v mono >/dev/null; then
  mkdir legacy
  cp work/packages/gpuemit/*/{lib/net45/GpuEmit.dll,runtimes/*/native/*} legacy
  mcs -reference:legacy/GpuEmit.dll -out:legacy/RawLayer.exe "$3/RawLayer.cs"
  self_contained mono legacy/RawLayer.exe | diff - <(echo '300 4000')
fi

# crops, with the file on standard input
crops() {
  cat >points
  "$dotnet" Crop/out/Crop.dll points kept | diff - <(echo '2 of 5 vertices have x < 0 and y >= 0.1')
  diff kept <(printf 'v -1 0.1 3\nv -0.002 7 -4.5\n')
}

# refuses MESSAGE [FILE], with the file on standard input
refuses() {
  cat >points
  if "$dotnet" Crop/out/Crop.dll "${2-points}" 2>message; then return 1; fi
  grep -F "$1" message
}

printf 'v -1 0.1 3\nvn -1 1 1\nv 0 1 1\nv -1 0.0999999999 1\nv -2e-3 7 -4.5\nv -0 1 1\nf 1 2 3\n' >five
crops <five
iconv -t UTF-16 five | crops
sed 's/ /\t/g; /^v\t/s/$/ 1 0.5 0 # red/; s/^/ /; s/$/\r/; 1s/^/\xEF\xBB\xBF# v -1 1 1\n\no caf\xE9\n/' five | crops
refuses 'Could not find' absent </dev/null
refuses 'has no vertices' </dev/null
echo 'v 1 2' | refuses 'points:1: a vertex needs three coordinates'
printf 'v 1 2 3\nv 1,5 2 3\n' | refuses 'points:2: "1,5" is not a finite number'
echo 'v,1,2,3' | refuses 'should be v, and then a space'
printf 'v 1 2 3\nv1 2 3\n' | refuses 'points:2: "v1" is an unknown statement'
ln -s . here
if "$dotnet" Crop/out/Crop.dll five here/five 2>message; then exit 1; fi
grep -F 'is the input' message
[[ $(wc -l <five) == 7 ]]
chmod 600 kept
ln -s kept link
"$dotnet" Crop/out/Crop.dll five link
[[ -L link && $(stat -c %a kept) == 600 ]]
"$dotnet" Crop/out/Crop.dll five /dev/fd/3 3>&1 >/dev/null | cmp - kept
