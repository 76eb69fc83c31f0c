# shellcheck shell=bash disable=SC2034
# What a package of Ruby needs beyond a plain build. perl.sh has the same names.

HOMEPAGE=https://www.ruby-lang.org/
LICENSE='(Ruby OR BSD-2-Clause) AND BSD-2-Clause AND MIT'
LICENSE_FILES='BSDL COPYING LEGAL'
DEVELOPMENT_FILES=(include lib/pkgconfig)

# V=1 shows the compiler's flags in the log.
set_package_environment() {
	export V=1
}

# From 3.2 on YJIT is written in Rust, and needs rustc.
wants_yjit() {
	[[ $MINOR != 2.* && $MINOR != 3.[01] && ! " ${PACKAGER_ARGS[*]} " =~ \ --(disable-yjit|enable-yjit=no)\  ]]
}

# The further groups of build/deps/interpreters that the package needs.
package_groups() {
	! wants_yjit || echo yjit
}

set_package_arguments() {
	# dwz and debugedit cannot read compressed sections.
	CONFIGURE_ARGS=("--with-sitedir=$SITE/site_ruby" --with-compress-debug-sections=no optflags=)
	# Left to itself, configure would silently do without YJIT if rustc did not work. The build directory
	# stays out of Rust's objects as it does out of C's.
	if wants_yjit && [[ $("${COMPILER[@]}" -dumpmachine) =~ ^(x86_64|aarch64)-.*linux(-gnu|-musl)?$ ]]; then
		CONFIGURE_ARGS+=(--enable-yjit "RUSTC=rustc --remap-path-prefix=$PWD=.")
	fi
}

step_test() {
	run make test-basic
}

# RubyGems reads this file of a packager's.
move_gem_home() {
	local folder
	for folder in "$STAGED"/lib/ruby/[0-9]*/rubygems; do
		mkdir -p -- "$folder/defaults"
		cat >"$folder/defaults/operating_system.rb" <<-END
			# Gems that the administrator installs stay apart from those of the package.
			module Gem
			  packaged_dir = default_dir
			  packaged_path = default_path
			  singleton_class.prepend(Module.new do
			    define_method(:default_dir) { "$SITE/gems" }
			    define_method(:default_bindir) { "$SITE/bin" }
			    define_method(:default_path) { packaged_path.dup.insert(-2, default_dir) | [packaged_dir] }
			    define_method(:default_specifications_dir) { File.join(packaged_dir, "specifications", "default") }
			  end)
			end
		END
	done
}

tidy_install() {
	move_gem_home
	# What is left of compiling the bundled gems, and their copies as archives.
	find "$STAGED" -path '*/lib/ruby/gems/*' \
		\( -name '*.o' -o -name '*.gem' -o -name mkmf.log -o -name gem_make.out -o -name '.*.time' \) -delete
	rm -rf -- "$STAGED"/lib/ruby/gems/*/gems/*/ext "$STAGED/share/man" "$STAGED"/bin/*.lock
	# These serve only a gem's own developers.
	rm -rf -- "$STAGED"/lib/ruby/gems/*/gems/*/{bin/console,bin/setup,typeprof-lsp,vscode}
}
