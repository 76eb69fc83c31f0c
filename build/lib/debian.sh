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
