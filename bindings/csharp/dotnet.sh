#!/usr/bin/env bash
# Builds or packs a project offline, leaving nothing beside its sources or in the user's caches:
#   dotnet.sh DOTNET build|pack PROJECT FEED WORK_FOLDER [OPTION...]
set -euo pipefail
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false

# NuGet would take a package that it has seen before over a new one of the same version.
rm -rf "$5"
NUGET_PACKAGES=$5/packages exec "$1" "$2" "$3" --configuration Release --source "$4" \
  --artifacts-path "$5" --disable-build-servers --verbosity quiet -p:NuGetAudit=false "${@:6}"
