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

# Debian starts a daemon as it installs it, and a DNS server would at once call the real root.
policy=/usr/sbin/policy-rc.d
if [ ! -e $policy ]; then
    trap '$sudo rm -f $policy' EXIT
    trap 'exit 1' HUP INT TERM
    printf '#!/bin/sh\nexit 101\n' | $sudo tee $policy >/dev/null
    $sudo chmod 755 $policy
fi

$sudo apt-get update -qq
# shellcheck disable=SC2086 # one argument for each package
$sudo env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq -o DPkg::Lock::Timeout=300 --no-install-recommends $missing >/dev/null

# Nor may they start at the next boot. Only what was installed just now is touched.
[ -d /run/systemd/system ] || exit 0
for package in $missing; do
    case $package in
    postgresql) $sudo systemctl disable --now --quiet postgresql ;;
    bind9) $sudo systemctl disable --now --quiet named ;;
    nginx-light) $sudo systemctl disable --now --quiet nginx ;;
    mosquitto | unbound | knot) $sudo systemctl disable --now --quiet "$package" ;;
    esac
done
