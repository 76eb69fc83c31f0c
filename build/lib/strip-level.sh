# shellcheck shell=bash
# How many leading folders to strip from the names in a user's patch. patch(1) itself notices a wrong number
# only if a file is then missing, and would add a new file wherever the shortened name leads.

# patch_targets FILE: "adds" or "changes", the old name and the new one, with tabs between, for each file.
patch_targets() {
	awk 'function name(line) {
			sub(/^[^ ]* "?/, "", line)
			sub(/"?(\t.*| +[0-9][0-9][0-9][0-9]-[0-9][0-9]-.*)?$/, "", line)
			return line == "" ? "/dev/null" : line
		}
		{ sub(/\r$/, ""); sub(/^[ \t]+/, "") }
		/^@@ / && last ~ /^\+\+\+ / || /^\*\*\*\*\*\*\*\*/ && last ~ /^--- / {
			old = name(earlier ~ /(---|\*\*\*) / ? earlier : "")
			print (old == "/dev/null" || /^@@ -0,0 / ? "adds" : "changes") "\t" old "\t" name(last)
		}
		/^new file mode / && last ~ /^diff --git / && split(last, words, " ") == 4 {
			print "adds\t/dev/null\t" name("+++ " words[4])
		}
		{ earlier = last; last = $0 }' <"$1"
}

# Such as perl-5.40.1 or ruby3.3-3.3.8.orig, unless the source has a folder of that name.
names_the_source() {
	[[ ! -e $1 && ($1 =~ ^$INTERPRETER([-_.0-9].*)?$ || (-d $SOURCE && $1 == "${SOURCE##*/}")) ]]
}

# certain_level KIND OLD NEW: the level that one file's names show, or nothing.
certain_level() {
	local name=$3 parts index
	[[ $name != /dev/null ]] || name=$2
	IFS=/ read -ra parts <<<"$name"
	if [[ $name == [ab.]/* ]]; then
		if ((${#parts[@]} > 2)) && names_the_source "${parts[1]}"; then echo 2; else echo 1; fi
	elif [[ $name != /* && $name != ../* ]] &&
		[[ $name != */* || -f $name || ($2 != /* && $2 != ../* && -f $2) || ($1 == adds && -d ${parts[0]}) ]]; then
		echo 0
	else
		for ((index = ${#parts[@]} - 1; index > 0; index--)); do
			! names_the_source "${parts[index - 1]}" || { echo "$index" && return; }
		done
	fi
}

# Whether one file's names look like those of two copies of the source, as in orig/x and work/x.
suggests_one_level() {
	[[ $1 == changes || ($2 == [!/]*/* && ${2%%/*} != "${3%%/*}") ]] || [[ $3 =~ ^[^/]+/([^/]+)/ && -d ${BASH_REMATCH[1]} ]]
}

# strip_level FILE: for the source in the current directory.
strip_level() {
	local kind old new levels=() likely='' doubtful=''
	local remedy='Write each name as a/PATH and b/PATH, with PATH from the top of the source, as git diff does.'
	while IFS=$'\t' read -r kind old new; do
		mapfile -t -O "${#levels[@]}" levels < <(certain_level "$kind" "$old" "$new")
		if suggests_one_level "$kind" "$old" "$new"; then likely=yes; else doubtful=$new; fi
	done < <(patch_targets "$1")
	if ((${#levels[@]})); then
		(($(printf '%s\n' "${levels[@]}" | sort -u | wc -l) == 1)) ||
			die "the names in the patch '$1' start from different folders" "$remedy"
		echo "${levels[0]}"
	else
		[[ -n $likely || -z $doubtful ]] ||
			die "the patch '$1' adds '$doubtful', which could mean just that (-p0) or '${doubtful#*/}' (-p1)" "$remedy"
		echo 1
	fi
}

# apply_user_patch FILE [PATCH-OPTIONS...]: sets LEVEL, and says where new files went unless that is plain.
apply_user_patch() {
	local added
	LEVEL=$(strip_level "$1")
	added=$(patch_targets "$1" | awk -F '\t' '$1 == "adds" && $3 !~ /^b\// { print $3 }' | cut -d/ -f "$((LEVEL + 1))-" | sort -u)
	run apply_patch "$1" "$LEVEL" "${@:2}"
	[[ -z $added ]] || note "${1##*/}, applied with -p$LEVEL, added: ${added//$'\n'/, }"
}
