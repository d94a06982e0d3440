# Installs those of the named Debian packages that are missing.
install_packages() {
  if command -v apt-get >/dev/null && ! dpkg -s "$@" >/dev/null 2>&1; then
    local as_root
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
  fi
}
