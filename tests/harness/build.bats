#!/usr/bin/env bats
# A build that goes well: what it installs, and when it runs again.

load fixture

@test 'a build runs every stage, and installs a patched interpreter' {
	run -0 --separate-stderr probesmith build perl --test
	assert_equal "$output" ''
	assert_equal "$(stages "${stderr-}")" 'dependencies fetch unpack patch configure compile test stage verify publish'
	refute_contains "${stderr-}" $'\r'
	assert_equal "$(greeting)" patched
	assert_equal "$(probesmith prefix perl)" "$DEFAULT"
	assert_equal "$(probesmith list | xargs)" "perl@5.40.1 perl@5.40.1 patched $DEFAULT"
	assert_equal "$(cat "$DEFAULT/share/systemtap/tapset/perl.stp")" "probe process(\"$DEFAULT/lib/libperl.so\")"
	assert_equal "$(ls -A "$PROBESMITH_HOME/trees")" ''
	assert_equal "$(ls -A "$PROBESMITH_HOME/installs")" perl-5.40.1
}

@test 'the manifest and perl -V record the source, the patches and the flags' {
	greeting_patch 'my "fix".patch' patched 'mine??/'
	sed -i '/^+#/s/??\///' 'my "fix".patch'
	probesmith build perl --patch 'my "fix".patch' -- '-Doptimize=-O1 -g'
	run -0 cat "$DEFAULT/share/probesmith/manifest"
	assert_equal "${lines[0]}" 'probesmith-manifest 1'
	assert_contains "$output" "source $(sum_of "$TARBALL") perl-5.40.1.tar.xz" \
		"patch $(sum_of "$KIT/patches/perl/greeting.patch") greeting.patch" \
		"patch $(sum_of 'my "fix".patch') my \"fix\".patch" $'\nflag -Doptimize=-O1 -g\n' \
		"file $(sum_of "$DEFAULT/bin/perl") bin/perl" 'link bin/perl-link' 'directory lib/site'
	run -0 probesmith exec perl -V
	assert_equal "$output" 'mine
probesmith:greeting.patch - Greet with patched
probesmith:my "fix".patch - Greet with mine? ?/'
}

@test 'a second run does nothing; a changed patch, provider or flag, or a lost file, rebuilds' {
	probesmith build perl
	rm -r "$PROBESMITH_HOME/downloads"
	run -0 probesmith build perl
	assert_equal "$output" "probesmith: perl@5.40.1 is up to date in $DEFAULT"

	mkdir "$PROBESMITH_HOME/downloads"
	cp "$TARBALL" "$PROBESMITH_HOME/downloads"
	greeting_patch "$KIT/patches/perl/greeting.patch" stock changed
	probesmith build perl
	assert_equal "$(greeting)" changed

	echo '/* changed */' >>"$KIT/providers/perl/perldtrace.d"
	run -0 probesmith build perl
	assert_contains "$(stages "$output")" compile

	probesmith build perl --keep -- -Dnew
	assert_contains "$(cat "$DEFAULT/lib/arguments")" -Dnew

	rm "$DEFAULT/lib/module.txt"
	run -0 probesmith build perl -- -Dnew
	assert_equal "$(stages "$output")" 'stage verify publish'
	[[ -f $DEFAULT/lib/module.txt ]]
}

@test '--stock has no patches, is not verified, and has a name of its own' {
	run -0 probesmith build perl --stock -- -Uusedtrace
	refute_contains "$(stages "$output")" verify
	assert_equal "$(probesmith exec perl-stock -V)" stock
	assert_equal "$(probesmith prefix PERL@5.40-Stock)" "$DEFAULT-stock"
	run -1 probesmith prefix perl
	assert_contains "$output" "no build named 'perl'" 'probesmith build perl'
}

@test '--static links the probes into the executable' {
	probesmith build perl --static
	[[ ! -e $DEFAULT/lib/libperl.so ]]
	assert_equal "$(probesmith probes --library perl)" "$DEFAULT/bin/perl"
	assert_contains "$(cat "$DEFAULT/share/systemtap/tapset/perl.stp")" "$DEFAULT/bin/perl"
}

@test '--keep leaves the tree, also when the install was up to date' {
	probesmith build perl --stock
	run -1 probesmith prefix --tree perl-stock
	assert_contains "$output" --keep
	probesmith build perl --stock --keep
	[[ -x $(probesmith prefix --tree perl-stock)/perl ]]
}

@test '--destdir installs under a root, for the prefix, and registers nothing' {
	probesmith build perl --prefix /opt/probed --destdir "$HERE/a root"
	[[ -x "$HERE/a root/opt/probed/bin/perl" ]]
	assert_contains "$(cat "$HERE/a root/opt/probed/lib/arguments")" '-Dprefix=/opt/probed '
	assert_nothing_installed
}

@test 'failing upstream tests install nothing, and the rerun starts from them' {
	FIXTURE_TESTS_FAIL=1 run -1 probesmith build perl --test
	assert_contains "$output" 'the test stage failed' 'Failed 1 test out of 1'
	assert_nothing_installed
	run -0 probesmith build perl --test
	assert_equal "$(stages "$output")" 'test stage verify publish'
}

@test 'Ruby is configured with probes, and installed without a base Ruby, which would download' {
	need_program ruby
	make_tarball ruby.tar.gz ruby 3.3.2
	probesmith build ruby --stock --source ruby.tar.gz
	local prefix=$PROBESMITH_HOME/installs/ruby-3.3.2-stock
	assert_equal "$(probesmith prefix ruby@3.3-stock)" "$prefix"
	assert_contains "$(cat "$prefix/lib/arguments")" --enable-shared --enable-dtrace
	assert_contains "$(cat "$prefix/lib/install-arguments")" HAVE_BASERUBY=no
}

@test "Ruby's own trial of dtrace, which SystemTap's fails without pyparsing, does not stop the build" {
	make_source source ruby 3.3.8
	rm -f source/configure
	cat - "$FIXTURE/configure.sh" >source/configure <<-'END'
		echo 'provider conftest{ probe fire(); };' >conftest.d
		[ "$rb_cv_dtrace_available" = yes ] || { dtrace --no-pyparsing -h -s conftest.d && grep FIRE conftest.h; } || exit
	END
	probesmith build ruby --source source --stock
}

@test 'on a terminal, progress shows the stage and its time' {
	need_program script
	TERM=xterm run -0 script -qec "'$KIT/probesmith' build perl --stock" /dev/null </dev/null
	[[ $output =~ $'\r\033[Kperl@5.40.1-stock: compile'\ +[0-9]+:[0-9][0-9] ]]
}

@test "the user's Perl, Ruby and shell settings do not reach the build" {
	local name names=(PERL5LIB PERL5OPT PERL_MM_OPT PERL_MB_OPT RUBYOPT RUBYLIB GEM_HOME CDPATH DESTDIR) settings=()
	for name in "${names[@]}"; do settings+=("$name=$HERE/leak"); done
	env "${settings[@]}" TAR_OPTIONS=--bad MAKEFLAGS=-n KEPT=yes "$KIT/probesmith" build perl
	run -0 cat "$DEFAULT/lib/environment"
	refute_contains "$output" /leak
	assert_contains "$output" KEPT=yes
}

@test 'without PROBESMITH_HOME, the XDG folders are used' {
	local home=(env -u PROBESMITH_HOME "HOME=$HERE/user" "XDG_DATA_HOME=$HERE/data" XDG_CACHE_HOME=relative XDG_STATE_HOME=)
	"${home[@]}" "$KIT/probesmith" build perl --stock --keep --source "$TARBALL"
	[[ -x data/probesmith/installs/perl-5.40.1-stock/bin/perl ]]
	[[ -d user/.cache/probesmith/trees/perl-5.40.1-stock ]]
	[[ -s user/.local/state/probesmith/logs/perl-5.40.1-stock.log ]]
}

@test 'a home that is not ASCII works, with its tree elsewhere' {
	PROBESMITH_HOME=$HERE/hôme
	probesmith build perl --keep --source "$TARBALL"
	assert_equal "$(greeting)" patched
	[[ $(probesmith prefix --tree perl) == "$HERE"/probesmith-$EUID-*/source ]]
}

@test 'a prefix that upstream cannot take is refused up front; a home with a space works without one' {
	local prefix
	for prefix in 'a b' 'a@b' "a\$b" "a'b" 'a:b'; do
		run -1 probesmith build perl --prefix "$HERE/$prefix"
		assert_contains "$output" "'$HERE/$prefix' has a space or a special character" --prefix
		assert_equal "$(stages "$output")" ''
	done
	PROBESMITH_HOME="$HERE/my home"
	probesmith build perl --source "$TARBALL" --prefix plain
	assert_equal "$(probesmith prefix perl)" "$HERE/plain"
}

@test 'an old Ruby is compiled as C17 where the default is later, whatever flags are given' {
	need_program ruby
	local old=$HERE/home/installs/ruby-3.1.2-stock/lib/arguments
	echo "upstream ruby 3.1.2 ruby-3.1.2.tar.gz $(sum_of /dev/null)" >>"$KIT/build/versions"
	make_tarball old.tar ruby 3.1.2
	make_tarball new.tar ruby 3.3.8
	fake_tool cc17 'exec cc -std=gnu17 "$@"'
	fake_tool cc23 'exec cc -std=gnu2x "$@"'
	CC=cc17 probesmith build ruby --stock --source old.tar
	refute_contains "$(<"$old")" -std
	CC=cc23 probesmith build ruby --stock --source new.tar
	refute_contains "$(<"${old/3.1.2/3.3.8}")" -std
	CC=cc23 CFLAGS=-O1 probesmith build ruby --stock --source old.tar -- cflags=-pipe 'CC=cc23 -w'
	assert_contains "$(<"$old")" 'CC=cc23 -std=gnu17 cflags=-pipe CC=cc23 -w -std=gnu17'
}
