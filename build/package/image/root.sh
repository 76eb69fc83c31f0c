# shellcheck shell=bash disable=SC2153
# Stages: an image's files, as WORK/root.tar, from mmdebstrap.

# The suite, and those that bring its updates.
image_suites() {
	case $SUITE in
	sid | unstable) echo "$SUITE" ;;
	*) echo "$SUITE"{,-updates,-security} ;;
	esac
}

# mmdebstrap's apt reads none of this machine's settings, so it is told how to reach the mirror.
write_apt_settings() {
	local suite netrc='' netrc_parts=''
	for suite in $(image_suites); do echo "deb $(suite_mirror "$suite") $suite main"; done >"$WORK/sources.list"
	eval "$(apt-config shell netrc Dir::Etc::netrc/f netrc_parts Dir::Etc::netrcparts/d)"
	{
		apt-config dump --no-empty Acquire::http Acquire::https Acquire::Check-Valid-Until
		printf '%s "%s";\n' Dir::Etc::netrc "$netrc" Dir::Etc::netrcparts "$netrc_parts" Acquire::Retries 3
	} >"$WORK/apt.conf"
}

# bootstrap TARGET OPTION...: in namespaces of its own, so that not even SIGKILL leaves a mount behind.
# Root without CAP_SYS_ADMIN, as in a container, can make neither.
bootstrap() {
	local mode=unshare
	((EUID != 0)) || may_trace || mode=root
	cd -- "$WORK" || exit
	# The settings may hold passwords, so they are not arguments. HOME may hold settings for dpkg.
	# mmdebstrap passes its next free descriptors to sh, which takes none above 9.
	HOME=/nonexistent run mmdebstrap "--mode=$mode" '--setup-hook=upload apt.conf /etc/apt/apt.conf.d/99mmdebstrap' "${@:2}" \
		"$SUITE" "$1" - <sources.list 2>&1 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&- | keep_bootstrap_output
}

# The end of a pipeline. It outlasts an interrupt, so that mmdebstrap can write, and is waited for, as it cleans up.
keep_bootstrap_output() {
	trap '' TERM
	hide_passwords | tee bootstrap.out
}

# The lines in which apt or mmdebstrap said what went wrong.
bootstrap_errors() {
	awk '/^Err:/ { print; getline; print } /^([EW]|dpkg): |^ .*[Dd]epends/' "$WORK/bootstrap.out" | sed -n 1,10p
}

# Before minutes are spent on a build.
stage_mirror() {
	local remedy='Check --suite and the mirror, and that debian-archive-keyring is up to date.'
	(umask 077 && write_apt_settings)
	bootstrap /dev/null --variant=extract && return
	! grep -qE 'unshare|newuidmap|/etc/sub[ug]id' <(bootstrap_errors) ||
		remedy='An ordinary user needs user namespaces, the package uidmap, and ranges in /etc/subuid and /etc/subgid.'
	die "cannot make a root of Debian $SUITE" "$(bootstrap_errors)" "$remedy"
}

# shellcheck disable=SC2016 # mmdebstrap gives each hook the root as $1.
stage_root() {
	local packages
	packages=$(needed_packages)
	write_additions "$WORK/additions.tar"
	bootstrap root.tar --variant=minbase "--include=$packages" \
		'--customize-hook=tar-in additions.tar /' \
		'--customize-hook=chroot "$1" dpkg --install --recursive /tmp/debs' \
		"--customize-hook=chroot \"\$1\" sh /tmp/debs/set-path $PACKAGE" \
		"--customize-hook=chroot \"\$1\" $PACKAGE -e 1" \
		'--customize-hook=chroot "$1" /usr/local/bin/probesmith --version' \
		"--customize-hook=set -- \"\$1\" $(image_suites); $(<"$KIT/build/package/image/forget-machine")" ||
		die "cannot install $PACKAGE and the tracer in Debian $SUITE" "$(bootstrap_errors)" \
			'If a library is missing or too old there, give the --suite that they were compiled on.'
}
