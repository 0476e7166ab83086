#!/bin/sh
# Installs whichever Debian or Ubuntu packages in the given lists are missing.
set -eu

packages=$(sed 's/#.*//' "$@" | tr -s ' ' '\n' | sort -u)
if ! command -v dpkg-query >/dev/null; then
    echo "Not Debian or Ubuntu; assuming that these are installed: $(echo "$packages" | xargs)"
    exit 0
fi

missing=
for package in $packages; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing missing packages:$missing"
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086 # one argument for each package
$sudo env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq -o DPkg::Lock::Timeout=300 --no-install-recommends $missing >/dev/null
