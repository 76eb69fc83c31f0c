#!/usr/bin/env bats
# Living with an install: running it, rebuilding around a user's files, and removing it.

load fixture

@test 'exec passes arguments and the exit status through' {
	probesmith build perl --stock
	run -0 probesmith exec perl-stock 'a b' '' --help
	assert_equal "$output" $'stock\n[a b]\n[]\n[--help]'
	run -42 probesmith exec perl-stock --fail
}

@test "a user's modules survive a rebuild, whatever their names" {
	probesmith build perl
	local site=$DEFAULT/lib/site before
	mkdir -p "$site/Empty" "$site/Déjà vu"
	echo one >"$site/Déjà vu/Mine.pm"
	echo two >"$site/"$'line\nbreak'
	echo three >"$site/-T [x] \$(y)"
	ln -s nowhere "$site/link"
	chmod 555 "$site/Déjà vu"
	before=$(find "$site" -mindepth 1 -printf '%P %y %m %l\n' | sort)
	probesmith build perl --static
	assert_equal "$(find "$site" -mindepth 1 -printf '%P %y %m %l\n' | sort)" "$before"
	assert_equal "$(cat "$site/Déjà vu/Mine.pm")" one
	[[ ! -e $DEFAULT/lib/libperl.so ]]
	refute_contains "$(cat "$DEFAULT/share/probesmith/manifest")" Mine.pm
	chmod 755 "$site/Déjà vu"
}

@test "a user's file that the new build also has is kept beside it" {
	probesmith build perl --static
	echo edited >"$DEFAULT/lib/module.txt"
	mkdir "$DEFAULT/lib/libperl.so"
	echo mine >"$DEFAULT/lib/libperl.so/file"
	run -0 probesmith build perl
	assert_contains "$output" 'kept your lib/module.txt as lib/module.txt.saved'
	assert_equal "$(cat "$DEFAULT"/lib/{module.txt,module.txt.saved,libperl.so.saved/file} | xargs)" 'module edited mine'
	assert_equal "$(greeting)" patched
}

@test "a prefix that holds someone else's files is not touched" {
	mkdir taken
	echo theirs >taken/.hidden
	run -1 probesmith build perl --prefix taken
	assert_contains "$output" 'files that probesmith did not install' --prefix
	assert_equal "$(stages "$output")$(ls -A taken)" .hidden
	run -1 probesmith build perl --prefix taken/.hidden
	assert_contains "$output" 'not a directory'
}

@test 'an empty prefix is taken, also behind a link, and remembered for a rebuild' {
	mkdir real
	ln -s real link
	probesmith build perl --stock --name mine --prefix link/
	probesmith build perl --name mine
	[[ -L link ]]
	assert_equal "$(link/bin/perl)" patched

	run -1 probesmith build perl --prefix link
	assert_contains "$output" "holds the build 'mine'"
	run -1 probesmith build perl --name mine --prefix elsewhere
	assert_contains "$output" "the name 'mine' belongs to the build in '$HERE/real'"
}

@test 'remove leaves nothing of an untouched install' {
	probesmith build perl --stock --keep
	probesmith remove perl-stock
	assert_nothing_installed
	assert_equal "$(find "$PROBESMITH_HOME"/{names,trees,logs} -mindepth 1)" ''
	run -1 probesmith remove perl-stock
	assert_contains "$output" 'no build named' 'probesmith build perl --stock'
}

@test "remove keeps a user's files, and a later build takes them in" {
	probesmith build perl
	echo mine >"$DEFAULT/lib/site/Mine.pm"
	run -0 probesmith remove perl
	assert_contains "$output" "files that you added are still in $DEFAULT"
	assert_equal "$(find "$DEFAULT" ! -type d -printf '%P\n' | sort | xargs)" 'lib/site/Mine.pm share/probesmith/manifest'
	assert_nothing_listed
	run -1 probesmith exec perl
	probesmith build perl
	assert_equal "$(cat "$DEFAULT/lib/site/Mine.pm")" mine
}

@test 'remove follows no link and no manifest entry out of the prefix' {
	probesmith build perl --stock
	local prefix=$DEFAULT-stock
	mv "$prefix/lib" outside
	ln -s "$HERE/outside" "$prefix/lib"
	touch "$PROBESMITH_HOME/installs/bystander"
	sed -i "2i link ../bystander\nlink $HERE/outside/arguments" "$prefix/share/probesmith/manifest"
	probesmith remove perl-stock
	[[ -f outside/module.txt && -f outside/arguments && -f $PROBESMITH_HOME/installs/bystander ]]
	[[ -L $prefix/lib && ! -e $prefix/bin ]]
}

@test 'a manifest that is newer or cut short stops every change' {
	probesmith build perl --stock
	local manifest=$DEFAULT-stock/share/probesmith/manifest edit message command
	cp "$manifest" good
	while IFS='|' read -r edit message; do
		sed "$edit" good >"$manifest"
		for command in 'remove perl-stock' 'build perl --stock --static' 'prefix perl-stock'; do
			read -ra command <<<"$command"
			run -1 probesmith "${command[@]}"
			assert_contains "$output" "$message"
		done
		run -0 probesmith list
		assert_contains "$output" "$message"
	done <<-'END'
		1s/1/2/|has format 2, and this probesmith reads up to 1; upgrade
		$d|is damaged
		d|is damaged
	END
	assert_equal "$("$DEFAULT-stock/bin/perl")" stock
}

@test 'an install with a format 1 manifest can be listed, run, rebuilt and removed' {
	local prefix=$HERE/old
	mkdir -p "$prefix"/{bin,lib,share/probesmith} "$PROBESMITH_HOME/names"
	printf '#!/bin/sh\necho old\n' >"$prefix/bin/perl"
	chmod +x "$prefix/bin/perl"
	ln -s perl "$prefix/bin/perl5.40.1"
	sed "s|/opt/old|$prefix|; s/\$/\r/" "$TOP_SRCDIR/tests/harness/manifest-1" >"$prefix/share/probesmith/manifest"
	ln -s "$prefix" "$PROBESMITH_HOME/names/old"
	assert_equal "$(probesmith list | xargs)" "old perl@5.40.1 patched $prefix"
	assert_equal "$(greeting old)" old
	probesmith build perl --name old
	assert_equal "$(cd "$prefix/bin" && echo *) $(greeting old)" 'perl perl-link patched'
	probesmith remove old
	[[ ! -e $prefix ]]
}

# relink FLAGS...: as if the installed library had been linked with these.
relink() {
	cc -shared -fPIC -xc /dev/null -xnone -Wl,--no-as-needed "$@" -o "$DEFAULT-stock/lib/libperl.so"
}

@test 'an install whose library path has gone stale is built again, from the start' {
	local folder
	probesmith build perl --stock --keep
	for folder in "$HERE/gone" "$PROBESMITH_HOME/trees/perl-5.40.1-stock/source"; do
		relink "-Wl,-rpath,$HERE:$folder"
		run -0 probesmith build perl --stock --keep
		assert_contains "$output" "is built again, since it looks for libraries in '$folder'" ': configure'
		assert_equal "$(greeting perl-stock)" stock
	done
}

@test 'so is one whose library has gone, but not one with a folder that the user asked for' {
	export LDFLAGS=-Wl,-rpath,$HERE/later
	probesmith build perl --stock
	cc -shared -xc /dev/null -o libother.so
	relink "$LDFLAGS" "-Wl,-rpath,$HERE" -L. -lother
	run -0 probesmith build perl --stock
	assert_contains "$output" 'is up to date'
	rm libother.so
	run -0 probesmith build perl --stock
	assert_contains "$output" 'is built again, since it needs libother.so'
}

@test 'an install under --destdir is not stale for being away from its prefix' {
	probesmith build perl --stock --prefix /opt/probed --destdir 'a root'
	run -0 probesmith build perl --stock --prefix /opt/probed --destdir 'a root'
	assert_contains "$output" 'is up to date'
}
