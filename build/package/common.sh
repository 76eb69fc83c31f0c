# shellcheck shell=bash disable=SC2034
# What every package needs: a maintainer, a date, a tarball, and templates to fill in.
#
# interpreter.sh and kit.sh say what is packaged: plan_package, prepare_source, add_files, stage_check.
# deb.sh and rpm.sh say how: stage_describe, stage_package, extract_payload.

declare -gA FIELDS=()

# The variables are those that Debian's tools read, and DEBEMAIL may hold the name too.
choose_maintainer() {
	local name=${DEBFULLNAME-} address=${DEBEMAIL:-nobody@probesmith.invalid}
	if [[ $address =~ ^(.*[^\ ])\ *\<(.*)\>$ ]]; then
		name=${name:-${BASH_REMATCH[1]}} address=${BASH_REMATCH[2]}
	fi
	[[ $address =~ ^[^[:space:][:cntrl:]\<\>@,]+@[^[:space:][:cntrl:]\<\>@,]+$ ]] ||
		die "DEBEMAIL '$address' is not a mail address" 'Correct it, or unset it.'
	[[ $name != *[[:cntrl:]\<\>@,]* ]] ||
		die "DEBFULLNAME '$name' has a line break or one of < > @ and comma" 'Correct it, or unset it.'
	FIELDS[MAINTAINER]="${name:-Local probesmith build} <$address>"
}

# The tools date every file that is newer than this back to it, which a date to come would not do.
choose_date() {
	local now
	now=$(date +%s)
	export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$now}
	[[ $SOURCE_DATE_EPOCH =~ ^[1-9][0-9]{0,11}$ ]] && ((SOURCE_DATE_EPOCH <= now)) && return
	die "SOURCE_DATE_EPOCH '$SOURCE_DATE_EPOCH' is not a time in the past" 'Give the seconds since 1970, or unset it.'
}

# package_date FORMAT-OPTION
package_date() {
	gnu date -u -d "@$SOURCE_DATE_EPOCH" "$1"
}

# fill TEMPLATE FILE: with each @NAME@ replaced by its entry in FIELDS. A script becomes executable.
fill() {
	local rest text=''
	rest=$(<"$1")
	while [[ $rest =~ @([A-Z_]+)@ ]]; do
		text+=${rest%%"${BASH_REMATCH[0]}"*}${FIELDS[${BASH_REMATCH[1]}]}
		rest=${rest#*"${BASH_REMATCH[0]}"}
	done
	text+=$rest
	mkdir -p -- "$(dirname -- "$2")"
	printf '%s\n' "$text" >"$2"
	[[ $text != '#!'* ]] || chmod +x -- "$2"
}

# write_tarball STEM: the source as STEM.tar.*, whose path goes in TARBALL and top folder in TOP_FOLDER.
# That is the original, if both formats' tools can take it.
write_tarball() {
	local archive=${SOURCE:-$WORK/archive} suffix=''
	if [[ -f $archive ]]; then
		case $(decompressor "$archive") in gzip) suffix=gz ;; bzip2) suffix=bz2 ;; xz) suffix=xz ;; esac
		TOP_FOLDER=$(<"$WORK/top-folder")
	fi
	if [[ -n $suffix && $TOP_FOLDER =~ ^[A-Za-z0-9][A-Za-z0-9._+-]*$ ]]; then
		TARBALL=$1.tar.$suffix
		cat -- "$archive" >"$TARBALL"
	else
		TARBALL=$1.tar.xz TOP_FOLDER=${TREE##*/}
		gnu tar -C "$WORK" --sort=name "--mtime=@$SOURCE_DATE_EPOCH" --owner=0 --group=0 --numeric-owner \
			--mode=go=rX -cf - "$TOP_FOLDER" | xz -T1 >"$TARBALL"
	fi
}
