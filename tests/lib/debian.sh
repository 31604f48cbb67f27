# Reaches any suite of Debian, for any processor, through the mirror that this system's apt already
# uses. The system's own package lists are left as they are. For POSIX sh; the caller defines `die`.
# shellcheck shell=sh

debian_mirror() {
  # shellcheck disable=SC2016 # apt expands the format
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1 | grep . ||
    die "apt knows no mirror of Debian: run apt-get update"
}

# private_apt_start FOLDER ARCHITECTURE SUITE...: fetches the suites' package lists into FOLDER.
private_apt_start() {
  apt_folder=$1 apt_architecture=$2
  shift 2
  apt_mirror=$(debian_mirror) || exit
  mkdir -p "$apt_folder/lists/partial" "$apt_folder/cache"
  : >"$apt_folder/status"
  for apt_suite; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $apt_mirror $apt_suite main"
  done >"$apt_folder/sources.list"
  private_apt apt-get -qq update
}

# private_apt apt-get|apt-cache ARG...: runs the tool on those lists.
private_apt() {
  apt_tool=$1
  shift
  "$apt_tool" -o Dir::Etc::SourceList="$apt_folder/sources.list" -o Dir::Etc::SourceParts=/dev/null \
    -o Dir::State::Lists="$apt_folder/lists" -o Dir::State::Status="$apt_folder/status" \
    -o Dir::Cache="$apt_folder/cache" -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)" \
    -o APT::Architecture="$apt_architecture" -o APT::Architectures="$apt_architecture" "$@"
}
