#!/usr/bin/env bats
# Where a source comes from, and which ones are refused.

load fixture

empty_cache() {
	rm -r "$PROBESMITH_HOME/downloads"
}

# refused FILE MESSAGE
refused() {
	run -1 probesmith build perl --source "$1"
	assert_contains "$output" "$2"
	assert_equal "$(find "$PROBESMITH_HOME" -name main.c)" ''
	assert_nothing_installed
}

@test "Debian's archive comes first, and then the cache works offline" {
	[[ -x /usr/lib/apt/apt-helper ]] || skip_or_fail 'there is no apt'
	empty_cache
	serve site
	install -D "$TARBALL" site/debian/pool/main/p/perl/perl_5.40.1.orig.tar.xz
	PROBESMITH_DEBIAN_MIRROR=$SERVER/debian/ PROBESMITH_UPSTREAM_MIRROR=$SERVER probesmith build perl --stock
	assert_equal "$(tail -n +2 requests)" /debian/pool/main/p/perl/perl_5.40.1.orig.tar.xz
	assert_equal "$(ls -A "$PROBESMITH_HOME/downloads")" perl_5.40.1.orig.tar.xz
	probesmith build perl
	assert_equal "$(greeting)" patched
}

@test "upstream's site serves what Debian's archive lacks, and replaces a damaged cache file" {
	need_program curl
	echo damage >>"$PROBESMITH_HOME/downloads/perl-5.40.1.tar.xz"
	serve site
	install -D "$TARBALL" site/5.40/perl-5.40.1.tar.xz
	PROBESMITH_DEBIAN_MIRROR=$SERVER PROBESMITH_UPSTREAM_MIRROR=$SERVER/@MINOR@ probesmith build perl --stock
	assert_equal "$(greeting perl-stock)" stock
	cmp "$TARBALL" "$PROBESMITH_HOME/downloads/perl-5.40.1.tar.xz"
}

@test 'a download with the wrong hash is refused, is not cached, and shows no password' {
	need_program curl
	empty_cache
	serve site
	make_tarball site/perl-5.40.1.tar.xz perl 5.40.0
	PROBESMITH_UPSTREAM_MIRROR=${SERVER/:\/\//://me:secret@} run -1 probesmith build perl
	assert_contains "$output" 'the fetch stage failed' "wrong SHA-256: expected $(sum_of "$TARBALL")" --source
	refute_contains "$output$(cat "$PROBESMITH_HOME"/logs/*)" secret
	assert_equal "$(ls -A "$PROBESMITH_HOME/downloads")" ''
}

@test 'with no source to be had, each attempt is named, and the remedy' {
	need_program curl
	empty_cache
	serve site
	PROBESMITH_UPSTREAM_MIRROR=$SERVER run -1 probesmith build perl
	assert_contains "$output" "$SERVER/perl-5.40.1.tar.xz" 404 "put it in '$PROBESMITH_HOME/downloads'"
}

@test 'an unlisted release is downloaded only with --sha256' {
	need_program curl
	serve site
	make_tarball site/perl-5.40.7.tar.gz perl 5.40.7
	export PROBESMITH_UPSTREAM_MIRROR=$SERVER
	run -1 probesmith build perl@5.40.7
	assert_contains "$output" 'no known SHA-256 for perl 5.40.7' --sha256
	assert_equal "$(wc -l <requests)" 1
	probesmith build perl@5.40.7 --sha256 "$(sum_of site/perl-5.40.7.tar.gz | tr a-f A-F)"
	assert_equal "$(probesmith prefix perl@5.40)" "$PROBESMITH_HOME/installs/perl-5.40.7"
}

@test '--source takes any compression under any name, and reads the release from it' {
	need_program bzip2 zstd
	local kind teeny=2 odd="$HERE/a: sõurce"
	for kind in tar tar.gz tar.bz2 tar.zst; do
		make_tarball "perl.$kind" perl "5.40.$((++teeny))"
		mv "perl.$kind" "$odd"
		probesmith build perl --stock --source "${odd##*/}"
		assert_equal "$(greeting "perl@5.40.$teeny-stock")" stock
	done
}

@test '--source takes a tarball whose paths start with ./' {
	make_source top/perl-5.40.1 perl 5.40.1
	tar -C top -czf dotted.tgz .
	probesmith build perl --stock --source dotted.tgz
}

@test '--source takes a directory, never modifies it, and notices a change in it' {
	make_source 'my source' perl 5.40.1
	local before
	before=$(find 'my source' -printf '%p %m %s %T@\n')
	probesmith build perl --source 'my source/'
	assert_equal "$(find 'my source' -printf '%p %m %s %T@\n')" "$before"
	rm -f 'my source/module.txt'
	echo edited >'my source/module.txt'
	probesmith build perl --source 'my source'
	assert_equal "$(cat "$DEFAULT/lib/module.txt")" edited

	touch 'my source/config.sh'
	run -1 probesmith build perl --source 'my source'
	assert_contains "$output" 'configured already' 'make distclean'
}

@test 'a source of another version or language is refused' {
	make_tarball old.tar perl 5.38.2
	refused old.tar 'perl@5.38.2 is not supported'
	run -1 probesmith build perl@5.40 --source old.tar
	assert_contains "$output" 'holds perl 5.38.2, not perl@5.40'
	run -1 probesmith build ruby --source old.tar
	assert_contains "$output" 'is not a ruby source'
	refused missing.tar "cannot read 'missing.tar'"
}

@test 'a tarball with the wrong hash is refused' {
	run -1 probesmith build perl --source "$TARBALL" --sha256 "$(sum_of /dev/null)"
	assert_contains "$output" 'wrong SHA-256' "got      $(sum_of "$TARBALL")"
	assert_equal "$(stages "$output")" ''
}

@test 'a corrupt or truncated tarball is refused before unpacking' {
	local message='is corrupt, truncated or not a tarball'
	: >empty
	refused empty "$message"
	echo '<html>Not found</html>' >page
	refused page "$message"
	head -c 400 "$TARBALL" >short.xz
	refused short.xz "$message"
	head -c -4 "$TARBALL" >nearly-whole.xz
	refused nearly-whole.xz "$message"

	make_source perl-5.40.1 perl 5.40.1
	tar -b1 -cf whole.tar perl-5.40.1
	head -c -1024 whole.tar >between-members.tar
	refused between-members.tar "$message"
	gzip <whole.tar >checksum.gz
	printf XXXX | dd of=checksum.gz bs=1 seek=$(($(wc -c <checksum.gz) - 8)) conv=notrunc status=none
	refused checksum.gz "$message"
}

@test 'a tarball with a path outside its folder is refused before unpacking' {
	make_source perl-5.40.1 perl 5.40.1
	echo payload >file
	local name
	for name in ../escaped perl-5.40.1/../../escaped "$HERE/escaped" second/file; do
		tar -Pcf bad.tar --transform "s|^file\$|$name|" perl-5.40.1 file
		refused bad.tar "\"$name\" is outside its folder"
	done
	for name in "$HERE" ../..; do
		ln -sfn "$name" perl-5.40.1/link
		tar -cf bad.tar --transform 's|^file$|perl-5.40.1/link/escaped|' perl-5.40.1 file
		refused bad.tar 'the link "perl-5.40.1/link" leads outside'
	done
	assert_equal "$(find "$HERE" -name escaped)" ''
}

@test 'the member check agrees with realpath on random paths and links' {
	local parts=(a 'b c' 'q\"' . .. ' -> ') round step path walked expected
	RANDOM=7
	for ((round = 0; round < 60; round++)); do
		path=d walked=/no-such-root/top/d expected=0
		for ((step = RANDOM % 5; step >= 0; step--)); do
			path+=/${parts[RANDOM % ${#parts[@]}]}
			walked=$(realpath -ms "/no-such-root/top/$path")
			[[ $walked/ == /no-such-root/top/* ]] || expected=1
		done
		run -"$expected" awk -f "$KIT/build/lib/tar-members.awk" \
			<<<"lrwxrwxrwx 0/0 0 2020-01-01 00:00 \"top/link\" -> \"$path\""
		[[ ! $path/ == */../* ]] || expected=1
		run -"$expected" awk -f "$KIT/build/lib/tar-members.awk" \
			<<<"-rw-r--r-- 0/0 0 2020-01-01 00:00 \"top/$path\""
	done
	run -1 awk -f "$KIT/build/lib/tar-members.awk" <<<$'l "top/a" -> "."\n- "top/a/file"'
	assert_contains "$output" 'behind a link'
}
