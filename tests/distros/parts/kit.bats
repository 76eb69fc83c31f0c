#!/usr/bin/env bats
# The kit builds from the suite's own packages.

load ../distro

@test 'the kit configures with nothing left out, and compiles without a warning' {
	build_kit
	run -0 as root kit cat probesmith/_build/config.h
	assert_contains "$output" '#define HAVE_'{BPF,LIBDW,METER,PPROF}' 1'
}

# A package that is only provided by another would install, but build/check would ask for it at every run.
@test 'each package that build/deps names exists under that name, and all install together' {
	local packages package known
	kept_root kit
	read -ra packages < <(
		cd "$TOP_SRCDIR/build/deps"
		echo "$(packages_in kit demo check-*) $(awk '!/^#/ { print $4 }' interpreters | xargs)"
	)
	((${#packages[@]} > 50))
	known=$(as root kit apt-cache show --no-all-versions "${packages[@]}" | sed -n 's/^Package: //p')
	for package in "${packages[@]}"; do
		grep -qxFe "$package" <<<"$known" || fail "$ROOT_SUITE has no package $package"
	done
	run -0 as root kit apt-get install --simulate "${packages[@]}"
}
