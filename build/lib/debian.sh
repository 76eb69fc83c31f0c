# shellcheck shell=bash
# Debian's archive, reached the way this machine's apt reaches it.

APT_HELPER=/usr/lib/apt/apt-helper

# The mirror's URL, with no trailing slash. Fails where there is none.
# shellcheck disable=SC2016 # $(REPO_URI) is apt's own syntax.
debian_mirror() {
	local mirror=${PROBESMITH_DEBIAN_MIRROR-}
	[[ -x $APT_HELPER && $mirror != none ]] || return
	[[ -n $mirror ]] ||
		mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	# Until the first `apt-get update` there are no labels, only the configured URLs.
	[[ -n $mirror ]] ||
		mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' |
			awk '/\/debian(\.list)?\/?$/ && !seen++')
	[[ -n $mirror ]] && printf '%s\n' "${mirror%/}"
}

# debian_download URL FILE: with apt's proxies, credentials and mirror lists.
debian_download() {
	"$APT_HELPER" -o "APT::Sandbox::User=$(id -un)" -o Acquire::Retries=2 download-file "$1" "$2"
}

# suite_mirror SUITE: security updates have an archive of their own.
# shellcheck disable=SC2016
suite_mirror() {
	local mirror security=''
	mirror=$(debian_mirror) || return
	if [[ $1 == *-security ]]; then
		[[ -n ${PROBESMITH_DEBIAN_MIRROR-} ]] ||
			security=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian-Security' | sed -n 1p)
		mirror=${security:-$mirror-security}
	fi
	printf '%s\n' "${mirror%/}"
}

# private_apt DIRECTORY PROGRAM ARGS...: apt-get or apt-cache on DIRECTORY/sources.list. It trusts the
# machine's keys, but neither reads nor changes the machine's state, and runs none of its hooks.
private_apt() {
	mkdir -p -- "$1/lists/partial" "$1/cache/archives/partial"
	: >"$1/status"
	printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$1/apt.conf"
	"$2" -qq -c "$1/apt.conf" -o "Dir::Etc::sourcelist=$1/sources.list" -o Dir::Etc::sourceparts=- \
		-o "Dir::State::lists=$1/lists" -o "Dir::State::status=$1/status" -o "Dir::Cache=$1/cache" \
		-o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true -o Acquire::Retries=3 \
		-o Acquire::http::Timeout=30 "${@:3}"
}

# Copy standard input without the passwords that a mirror's URL may hold.
hide_passwords() {
	sed -E 's|://[^/@ ]*@|://|g'
}
