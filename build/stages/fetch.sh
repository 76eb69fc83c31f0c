# shellcheck shell=bash
# Stage: get a release's tarball into the cache, and link WORK/archive to it.

# "ORIGIN FILE SHA-256" for each tarball that would do, best first.
tarball_candidates() {
	if [[ -n $SHA256 ]]; then
		echo "debian $(debian_package)_$RELEASE.orig.tar.xz $SHA256"
		printf "upstream $INTERPRETER-$RELEASE.tar.%s $SHA256\n" gz xz bz2
		return
	fi
	release_row debian | sed 's/^/debian /'
	# A release that came as a security update is in that archive alone, until Debian's next point release.
	[[ $(release_row suite) != *-security* ]] || release_row debian | sed 's/^/debian-security /'
	release_row upstream | sed 's/^/upstream /'
}

debian_package() {
	if [[ $INTERPRETER == ruby ]]; then echo "ruby$MINOR"; else echo "$INTERPRETER"; fi
}

# tarball_url ORIGIN FILE: fails if that origin is not available here.
tarball_url() {
	local site
	if [[ $1 == debian* ]]; then
		site=$(suite_mirror "$1") || return
		if [[ $1 == debian ]]; then site+=/pool; else site+=/pool/updates; fi
		site+=/main/${INTERPRETER:0:1}/$(debian_package)
	else
		site=${PROBESMITH_UPSTREAM_MIRROR:-$(version_rows site "$INTERPRETER")}
		[[ $site != none ]] || return
	fi
	site=${site%/}
	printf '%s\n' "${site//@MINOR@/$MINOR}/$2"
}

# download ORIGIN URL FILE
download() {
	if [[ $1 == debian* ]]; then
		debian_download "$2" "$3"
	elif have curl; then
		curl --fail --silent --show-error --location --connect-timeout 30 --speed-time 60 \
			--output "$3" "$2"
	elif have wget; then
		wget --no-verbose --tries=1 --timeout=60 --output-document="$3" "$2"
	else
		echo 'curl is not installed (Debian and Fedora: curl)'
		return 1
	fi
}

# hash_problem FILE SHA-256: print how they differ, or nothing.
hash_problem() {
	local actual
	actual=$(sha256 <"$1")
	[[ $actual == "$2" ]] || echo "wrong SHA-256: expected $2, got $actual"
}

use_cached() {
	echo "using $DOWNLOADS_DIR/$1"
	ln -sfn -- "$DOWNLOADS_DIR/$1" "$WORK/archive"
}

stage_fetch() {
	local candidates origin file sum url problem output problems=() part=$DOWNLOADS_DIR/.${WORK##*/}.part
	candidates=$(tarball_candidates)

	while read -r origin file sum; do
		[[ -f $DOWNLOADS_DIR/$file && $origin != debian-security ]] || continue
		problem=$(hash_problem "$DOWNLOADS_DIR/$file" "$sum")
		[[ -n $problem ]] || { use_cached "$file" && return; }
		problems+=("$DOWNLOADS_DIR/$file: $problem")
	done <<<"$candidates"

	mkdir -p -- "$DOWNLOADS_DIR"
	while read -r origin file sum; do
		url=$(tarball_url "$origin" "$file") || continue
		rm -f -- "$part"
		if output=$(download "$origin" "$url" "$part" 2>&1 </dev/null); then
			problem=$(hash_problem "$part" "$sum")
		else
			problem=$(awk '/^E: Failed/ { print; exit } { last = $0 } END { if (!/^E: Failed/) print last }' <<<"$output")
			problem=${problem:-the download failed}
		fi
		if [[ -z $problem ]]; then
			mv -f -- "$part" "$DOWNLOADS_DIR/$file"
			use_cached "$file"
			return
		fi
		problems+=("$(hide_passwords <<<"$url: $problem")")
	done <<<"$candidates"

	rm -f -- "$part" "$part.FAILED"
	die "cannot get the source of $INTERPRETER $RELEASE" "${problems[@]}" \
		"Pass its tarball with --source, or put it in '$DOWNLOADS_DIR'."
}
