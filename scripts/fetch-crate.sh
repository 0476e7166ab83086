#!/bin/sh
# Unpacks the C sources that a crate carries: fetch-crate.sh NAME VERSION SHA256 DIRECTORY
set -eu

name=$1 version=$2 checksum=$3 directory=$4
[ ! -d "$directory" ] || exit 0

work=$(mktemp -d "$directory.XXXXXX")
trap 'rm -rf "$work"' EXIT

if ! command -v cargo >/dev/null; then
    # Debian 12's cargo is too old, and its cargo-web is not.
    if apt-cache show cargo-web >/dev/null 2>&1; then echo cargo-web; else echo cargo; fi >"$work/list"
    "$(dirname "$0")/install-packages.sh" "$work/list"
fi
if ! cargo info --help >/dev/null 2>&1; then
    echo "Fetching the peers needs cargo 1.82 or later. Install one, with rustup for example." >&2
    exit 1
fi

# This downloads the one crate into cargo's cache, without its dependencies, and runs none of it.
echo "Fetching $name $version"
cargo info --quiet "$name@$version" >/dev/null

for crate in "${CARGO_HOME:-$HOME/.cargo}"/registry/cache/*/"$name-$version.crate"; do
    if echo "$checksum  $crate" | sha256sum --check --status; then
        tar -xzf "$crate" -C "$work"
        mv -T "$work/$name-$version" "$directory"
        exit 0
    fi
done
echo "No copy of $name $version in cargo's cache has the checksum $checksum." >&2
exit 1
