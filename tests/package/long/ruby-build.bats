#!/usr/bin/env bats
# The exported stream, through Debian's ruby-build.

load ../roots

# Debian 12's ruby-build knows no Ruby 3.3, and reads no xz, so it gets a definition and a tarball of ours.
build() {
	root_with_kit ruby-build
	apt_install ruby-build ruby-build curl patch xz-utils systemtap-sdt-dev ruby lib{yaml,ssl,ffi}-dev zlib1g-dev
	as user ruby-build env MAKE_OPTS="-j$JOBS" bash -e -o pipefail <<-'END'
		probesmith patches ruby >stream
		xz -dc .cache/probesmith/downloads/ruby3.3_*.tar.xz | gzip -1 >ruby-3.3.14.tar.gz
		echo "install_package ruby-3.3.14 file://$PWD/ruby-3.3.14.tar.gz enable_shared standard" >definition
		export RUBY_CONFIGURE_OPTS='--enable-dtrace --disable-install-doc optflags=-O0' RUBY_CFLAGS=-O0
		RUBY_MAKE_INSTALL_OPTS=HAVE_BASERUBY=no ruby-build --patch definition "$HOME/.rubies/ruby-3.3.14" <stream
	END
}

@test 'ruby-build --patch makes a Ruby whose probes all fire' {
	once ruby-build build
	run -0 as root ruby-build probesmith verify /home/user/.rubies/ruby-3.3.14/bin/ruby
	assert_contains "$output" 'fire when enabled alone'
	assert_traces ruby-build ruby /home/user/.rubies/ruby-3.3.14/bin/ruby
}
