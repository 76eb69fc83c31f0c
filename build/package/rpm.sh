# shellcheck shell=bash disable=SC2034,SC2153
# The RPM format: a spec beside its sources, and rpmbuild.

SOURCE_TOOLS=(rpmbuild)

# rpm keeps all patches in one folder.
add_patches() {
	local name count=0
	[[ -d $WORK/patches ]] || return 0
	while read -r name; do
		cp -- "$WORK/patches/$name" "$1/${name//\//-}"
		printf '%-15s %s\n' "Patch$((++count)):" "${name//\//-}"
	done <"$WORK/patches/series"
}

stage_describe() {
	local sources=$WORK/rpm/SOURCES
	mkdir -p -- "$sources"
	write_tarball "$sources/${INTERPRETER:-$PACKAGE}-${RELEASE:-${FIELDS[VERSION]}}"
	add_files "$sources"
	FIELDS+=([TARBALL]=${TARBALL##*/} [TOP_FOLDER]=$TOP_FOLDER [MAINTAINER]=${FIELDS[MAINTAINER]//%/%%})
	FIELDS[DATE]=$(package_date '+%a %b %d %Y')
	FIELDS[PATCHES]=$(add_patches "$sources")
	FIELDS[DEPENDENCIES]=$(build_dependencies 5 | sort | xargs)
	fill "$TEMPLATES/package.spec" "$WORK/rpm/SPECS/$PACKAGE.spec"
	cat -- "$KIT/build/package/common.rpmlintrc" "$TEMPLATES/package.rpmlintrc" \
		${INTERPRETER:+"$TEMPLATES/package.rpmlintrc.$INTERPRETER"} >"$sources/$PACKAGE.rpmlintrc"
}

# Where rpm does not manage the system, it knows of no installed package, and lacks the defaults that
# Fedora's redhat-rpm-config has: debugging information apart, hardening, and executable libraries.
add_foreign_options() {
	local flags='-O2 -g -fstack-protector-strong -Wformat -Werror=format-security -Wp,-D_FORTIFY_SOURCE=2'
	[[ $(uname -m) != x86_64 ]] || flags+=' -fcf-protection'
	OPTIONS+=(--nodeps --define "_dbpath $WORK/rpm/db" --define "optflags $flags"
		--define 'build_ldflags -Wl,-z,relro -Wl,-z,now' --define '_binary_payload w6.xzdio'
		--define '__brp_strip %{nil}' --define '__brp_strip_comment_note %{nil}' --define '__brp_elfperms %{nil}')
	if [[ $(rpmbuild --version) =~ \ 4\.1?[0-9]\. ]]; then
		OPTIONS+=(--define $'install %{debug_package}\\\n%%install\\\n%{nil}')
	else
		# From 4.20 rpm adds that package itself.
		OPTIONS+=(--define '_enable_debug_packages 1')
	fi
	# This script asks for sh, but compresses no manual page unless that is bash.
	OPTIONS+=(--define '__brp_compress bash %{_rpmconfigdir}/brp-compress %{_prefix}')
}

stage_package() {
	OPTIONS=(--define "_topdir $WORK/rpm" --define "_builddir $WORK/rpm/BUILD" --define "_tmppath $WORK/rpm"
		--define "_sourcedir $WORK/rpm/SOURCES" --define "_rpmdir $PRODUCTS" --define "_srcrpmdir $PRODUCTS"
		--define '_rpmfilename %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm' --define "_smp_build_ncpus $JOBS"
		--define 'use_source_date_epoch_as_buildtime 1' --define 'clamp_mtime_to_source_date_epoch 1')
	[[ -d /usr/lib/rpm/redhat ]] || add_foreign_options
	[[ -z $KEEP ]] || OPTIONS+=(--noclean)
	if [[ -n $SOURCE_ONLY ]]; then OPTIONS+=(-bs); else OPTIONS+=(-ba); fi
	mkdir -- "$PRODUCTS"
	# The tree that a failure names is rpmbuild's.
	remove_tree "$TREE"
	ln -s rpm/BUILD "$TREE"
	run rpmbuild "${OPTIONS[@]}" "$WORK/rpm/SPECS/$PACKAGE.spec"
	cp -- "$WORK/rpm/SOURCES/$PACKAGE.rpmlintrc" "$PRODUCTS"
}

# extract_payload DIRECTORY
extract_payload() {
	local package
	mkdir -- "$1"
	for package in "$PRODUCTS/$PACKAGE"-[0-9]*.rpm; do
		[[ $package == *.src.rpm ]] || rpm2cpio "$package" | cpio --quiet --extract --make-directories --directory "$1"
	done
}
