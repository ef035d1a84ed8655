#!/bin/sh
# Installs, upgrades or removes wazuh-triage. Run it with --help for the options.
#
# This script only finds a Python. The installer proper is wazuh_integration/installer, which needs nothing else.
set -eu

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)

usable() {
    # Wazuh replaces its own Python at every upgrade.
    case $1 in */framework/python/*) return 1 ;; esac
    "$1" -I -c 'import sys, ensurepip, venv; sys.exit(sys.version_info < (3, 10))' 2>/dev/null
}

find_python() {
    if [ -n "${PYTHON-}" ]; then
        usable "$PYTHON" && echo "$PYTHON"
        return
    fi
    # The system's come first: the service's account cannot reach one in root's home.
    for folder in /usr/bin/ /usr/local/bin/ ''; do
        for name in python3 python3.13 python3.12 python3.11 python3.10; do
            if found=$(command -v "$folder$name") && usable "$found"; then
                echo "$found"
                return 0
            fi
        done
    done
    return 1
}

if ! python=$(find_python); then
    package="Python 3.10 or later, with its venv module"
    if command -v apt-get >/dev/null; then
        package="apt-get install python3-venv (on Ubuntu 20.04 or Debian 11, a newer Python first)"
    elif command -v dnf >/dev/null; then
        package="dnf install python3.11"
    fi
    echo "install.sh: found no Python 3.10 or later with venv. Nothing was changed. Install it: $package" >&2
    exit 1
fi

export ORT_DISABLE_TELEMETRY=1
PYTHONPATH=$here exec "$python" -B -s -c 'import sys; del sys.path[0]; from wazuh_integration.installer.command import main; main()' "$@"
