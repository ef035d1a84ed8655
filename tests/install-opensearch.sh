#!/bin/sh
# Installs OpenSearch, which is what the Wazuh indexer is, from conda-forge. The tests start and stop it.
# It refuses to run as root, so it goes where another user can read it.
set -eu
prefix=${OPENSEARCH_PREFIX:-/var/tmp/wazuh-triage-opensearch}
[ ! -d "$prefix/libexec/opensearch/plugins" ] || exit 0

if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
    echo "This needs micromamba, mamba or conda. Install one of them." >&2
    exit 1
fi
"$conda" create --quiet --yes --prefix "$prefix" --channel conda-forge --override-channels opensearch=2.19.1 openjdk=21
mkdir -p "$prefix/libexec/opensearch/plugins"
chmod -R a+rX "$prefix"
