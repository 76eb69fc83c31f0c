#!/usr/bin/env bats
# Packages of the tiny Perl, made with the real tools.

load packaging

@test 'deb: a private interpreter, its headers and its debugging symbols, the same bytes anywhere' {
	need_program dh lintian
	local prefix=usr/lib/$PACKAGE
	export SOURCE_DATE_EPOCH=1700000000 DEBFULLNAME='Zoë & Co' DEBEMAIL=zoe@probesmith.invalid
	run -0 --separate-stderr probesmith package deb perl --outdir 'out é' -- "-Dtext=it's \$HOME"
	assert_equal "$(sort <<<"$output")" "$(find "$HERE/out é" -mindepth 1 | sort)"
	assert_contains "$output" .dsc .orig.tar.xz .debian.tar.xz .changes "$PACKAGE-dev_" "$PACKAGE-dbgsym_"
	assert_equal "$(dpkg-deb --field out*/"$PACKAGE"_*.deb Maintainer)" 'Zoë & Co <zoe@probesmith.invalid>'

	dpkg-deb --raw-extract out*/"$PACKAGE"_*.deb root
	assert_equal "$(echo root/DEBIAN/*)" "$(echo root/DEBIAN/{control,md5sums})"
	assert_equal "$(echo root/usr/{bin,lib}/*)" "$(echo root/usr/{bin,lib}/"$PACKAGE")"
	run -0 env LD_LIBRARY_PATH="root/$prefix/lib" "root/usr/bin/$PACKAGE" -V
	assert_contains "$output" patched 'fixes-quiet.diff - Greet with fixed' greeting.patch
	assert_contains "$(<"root/$prefix/lib/arguments")" "-Dtext=it's \$HOME"
	assert_equal "$(<"root/$prefix/share/systemtap/tapset/perl.stp")" "probe process(\"/$prefix/lib/libperl.so\")"
	run -0 readelf -S "root/$prefix/lib/libperl.so"
	refute_contains "$output" .debug_info
	assert_equal "$(find root -name '*.h')" ''
	assert_contains "$(dpkg-deb --contents out*/"$PACKAGE"-dev_*.deb)" CORE/greeting.h

	cp -R "$PROBESMITH_HOME" 'other home'
	(umask 077 && TZ=Asia/Tokyo PROBESMITH_HOME="$HERE/other home" \
		probesmith package deb perl --outdir again -- "-Dtext=it's \$HOME")
	diff -r -x '*.changes' -x '*.buildinfo' 'out é' again
	lintian --fail-on error again/*.changes
}

@test 'rpm: the same, providing nothing that the system has' {
	need_program rpmbuild
	local main
	added_file_patch 'my fix, 100%.patch' mine
	DEBFULLNAME='100%{name}' probesmith package RPM perl --outdir out --revision 7 --patch 'my fix, 100%.patch'
	main=$(echo out/"$PACKAGE"-5.40.1-*.7."$(uname -m)".rpm)
	assert_contains "$(ls out)" .src.rpm -devel- -debuginfo-
	assert_contains "$(rpm -qp --changelog "$main")" '100%{name}' "Debian's perl 5.40.1-1"
	assert_contains "$(rpm -qpl out/*.src.rpm)" debian-fixes-quiet.diff local-01-my_fix__100_.patch
	run -0 rpm -qp --provides --requires out/*."$(uname -m)".rpm
	assert_equal "$(grep perl <<<"$output" | grep -v "^$PACKAGE")" ''
	run -0 rpm -qpl "$main"
	assert_equal "$(grep '\.h$' <<<"$output")" ''
	assert_contains "$(rpm -qpl out/*-devel-*.rpm)" CORE/greeting.h
	mkdir root
	rpm2cpio "$main" | cpio --quiet -idD root
	assert_equal "$(LD_LIBRARY_PATH=$(echo root/usr/lib*/"$PACKAGE"/lib) "root/usr/bin/$PACKAGE")" patched
	assert_equal "$(find root -name Module.pm -printf %m)" 644
	assert_equal "$(find root -name libperl.so -printf %m)" 755
	assert_equal "$(ls root/usr/share/man/man1)" "$PACKAGE.1.gz"
}

@test 'a source directory becomes the tarball, and gets none of the fixes' {
	need_program dpkg-buildpackage
	greeting_patch "$KIT/patches/perl/greeting.patch" stock patched
	make_source 'my source' perl 5.40.2
	run -0 probesmith package deb perl --source 'my source' --source-only --outdir out
	assert_contains "$output" "without Debian's fixes"
	assert_equal "$(packaged_series out)" 'probesmith/greeting.patch probesmith/providers.patch patchlevel.patch'
	dpkg-source -x out/*_5.40.2+*.dsc unpacked
	assert_contains "$(<unpacked/greeting.h)" '"patched"'
	cmp unpacked/perldtrace.d "$KIT/providers/perl/perldtrace.d"
}

# ruby_arguments [CONFIGURE-ARGS...]: make a source package of a tiny Ruby in out/, and print how it configures.
ruby_arguments() {
	rm -rf out unpacked
	probesmith package deb ruby --source ruby.tar.gz --source-only --outdir out -- "$@" >/dev/null
	dpkg-source -q -x out/*.dsc unpacked
	(cd unpacked && debian/recipe configure /usr/lib/ruby >/dev/null && cat arguments)
}

@test 'a package of Ruby 3.3 has YJIT and depends on rustc, unless it is told not to' {
	need_program dpkg-buildpackage
	make_tarball ruby.tar.gz ruby 3.3.8
	cp "$KIT"/patches/{perl/providers.patch,ruby}
	greeting_patch "$KIT/patches/ruby/greeting.patch" stock patched
	touch "$KIT"/providers/ruby/{files,ruby.stp.in}
	run -0 ruby_arguments
	[[ $(uname -m) != @(x86_64|aarch64) ]] || assert_contains "$output" --enable-yjit
	assert_contains "$(grep ^Build-Depends: out/*.dsc)" rustc libcrypt-dev
	run -0 ruby_arguments --disable-yjit
	refute_contains "$output$(cat out/*.dsc)" --enable-yjit rustc
	assert_contains "$output" --disable-yjit
}
