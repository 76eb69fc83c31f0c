#!/usr/bin/env bats
# Stacks of a Perl that we did not build, against caller().
# shellcheck disable=SC2016,SC2030,SC2031

load stock

# A copy of the system's Perl, which finds its headers in HEADERS and nothing else there.
copy_with_own_headers() {
	local archlib
	need_stock_perl
	archlib=$(/usr/bin/perl -MConfig -e 'print $Config{archlibexp}')
	HEADERS=$PWD/lib
	mkdir bin lib
	cp -RL "$archlib/CORE" "$archlib/Config_heavy.pl" lib
	FROM=$archlib perl -0777 -pe 's/\Q$ENV{FROM}\E\0/pack "a" . length $&, "...\/..\/lib"/ge' /usr/bin/perl >bin/perl
	chmod +x bin/perl
	start_target bin/perl -e "$BLOCKED_PERL"
}

@test "a stock Perl has the stack that its caller() gives" {
	local name
	need_stock_perl
	for name in read sort callback eval require signal destroy lexical branch names; do
		echo "case $name" >&2
		start_anew "$PERL_BIN" "$CASES/blocked.pl" "$name"
		wait_until is_reading
		matches_own_backtrace
	done
}

@test "its threads are found" {
	need_stock_perl
	[[ $("$PERL_BIN" -V:useithreads) == *define* ]] || skip 'this Perl has no threads'
	start_target "$PERL_BIN" "$CASES/blocked.pl" threads
	wait_until is_reading
	wait_until all_asleep
	snapshot
	expect '[.threads[].name]' '[null,"tid 2","tid 3"]'
}

@test "it is opened and sampled while it runs" {
	need_stock_perl
	start_target "$PERL_BIN" "$CASES/busy.pl"
	is_opened_every_time
	samples_are_possible "$CASES/busy.pl"
}

@test "the rows from our Perl's headers are those of its table" {
	need_perl
	has_own_rows "$PERL_BIN" cxp_closed -e "$BLOCKED_PERL"
}

@test "clang gives the layout that gcc gives" {
	need_stock_perl && need_program gcc clang
	mkdir gcc clang
	ln -s "$(realpath /usr/bin/gcc)" gcc/gcc
	ln -s "$(realpath /usr/bin/clang)" clang/clang
	PROBESMITH_HOME=$PWD/gcc PATH=$PWD/gcc "$PROBESMITH" layout "$PERL_BIN" >gcc.layout
	PROBESMITH_HOME=$PWD/clang PATH=$PWD/clang "$PROBESMITH" layout "$PERL_BIN" | cmp - gcc.layout
}

@test "a program that embeds Perl, and holds a copy of its variable, is read" {
	local libraries=(/usr/lib/*/libperl.so.5.*) flags
	need_stock_perl
	[[ -e ${libraries[0]} ]] || skip_or_fail "there is no libperl of Debian's"
	read -ra flags < <(/usr/bin/perl -MExtUtils::Embed -e 'ccopts; print "\n"')
	cc -no-pie -fno-pic -o embeds "${flags[@]}" "$BATS_TEST_DIRNAME/embeds.c" "${libraries[0]}"
	assert_contains "$(readelf -Wr embeds | grep PL_curinterp)" _COPY
	start_target ./embeds -e "$BLOCKED_PERL"
	shows_inner
}

@test "an ordinary user needs nothing more, and root can read that user's Perl" {
	local beside=()
	need_stock_perl
	! yama_restricts || skip 'Yama forbids it'
	start_target "${AS_USER[@]}" "$PERL_BIN" -e "$BLOCKED_PERL"
	# as-user may have given the target mounts of its own.
	((EUID != 0)) || beside=(nsenter --target "$TARGET" --mount --wd)
	shows_inner "${beside[@]}" "${AS_USER[@]}" env -u PROBESMITH_HOME -u XDG_CACHE_HOME
	compgen -G '.cache/probesmith/layouts/*.layout'
	shows_inner
}

@test "what is missing is named" {
	copy_with_own_headers
	is_refused 'no C compiler|install gcc and libc6-dev|probesmith layout|PROBESMITH_LAYOUTS' "${NO_COMPILER[@]}"
	rm lib/CORE/cop.h
	is_refused 'do not compile (cop.h: No such file|libc6-dev'
	rm -r lib/CORE
	is_refused "headers (CORE/perl.h) are not installed|libperl$(/usr/bin/perl -e 'printf "5.%d", $^V->{version}[1]')"
}

@test "the headers and flags of another Perl are refused" {
	copy_with_own_headers
	cp -a lib original
	sed -i 's/^\(#define PERL_SUBVERSION\s*\)[0-9]*/\199/' lib/CORE/patchlevel.h
	is_refused 'those of another Perl (PL_subversion differs)|restart'
	cp original/CORE/patchlevel.h lib/CORE
	sed -i "s/^ccflags='/&-DPERL_TRACK_MEMPOOL /" lib/Config_heavy.pl
	is_refused 'those of another Perl (PL_bincompat_options differs)'
	cp original/Config_heavy.pl lib
	shows_inner
}

@test "flags that name a program or a plug-in are not passed on" {
	copy_with_own_headers
	sed -i "s|^ccflags='|&-fplugin=/none.so -wrapper /none -specs=/none @none -include /none -D -o/none \$(false) |" \
		"$HEADERS/Config_heavy.pl"
	shows_inner
}

@test "the compiler has no more rights than the target" {
	need_root
	copy_with_own_headers
	echo '/* only for root */' >secret.h
	chmod 600 secret.h
	echo "#include \"$PWD/secret.h\"" >>lib/CORE/INTERN.h
	start_anew "${AS_USER[@]}" bin/perl -e "$BLOCKED_PERL"
	is_refused 'secret.h: Permission denied'
	chown "$ORDINARY_ID" bin/perl
	refuses 1 'do not compile|Permission denied' layout bin/perl
	chmod 644 secret.h
	shows_inner
}

@test "a Perl in another root is read with the compiler and headers there" {
	need_stock_perl && need_root
	mkdir jail
	start_target unshare --mount sh -c 'mount --rbind / jail && mount -t tmpfs none jail/usr/include && exec chroot jail "$@"' - \
		"$PERL_BIN" -e "$BLOCKED_PERL"
	is_refused 'do not compile|No such file'
	"$PROBESMITH" layout "$PERL_BIN" >/dev/null
	shows_inner
	rm -r "$CACHE"
	start_anew unshare --mount sh -c 'mount --rbind / jail && exec chroot jail "$@"' - "$PERL_BIN" -e "$BLOCKED_PERL"
	shows_inner
}

@test "a layout that does not fit the process is refused" {
	need_stock_perl
	start_target "$PERL_BIN" -e "$BLOCKED_PERL"
	"$PROBESMITH" layout -p "$TARGET" -o right.layout
	refuses_each_wrong_row right.layout curstackinfo modglobal si_type sv_flags svt_hv
}
