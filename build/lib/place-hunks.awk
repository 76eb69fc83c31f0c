# awk -f place-hunks.awk PATCH [DIFFERENCES...]: find where each hunk of one of our patches belongs in the
# source in the current directory. The Nth file that changes is written to $COPIES/N, and its name is printed.
#
# patch(1) takes the match that is nearest to a line number, and our numbers may be another version's. Here a
# hunk must match in exactly one place, inside the function that its "@@" line names. Only the width of
# blanks may differ. docs/internals/developing.md describes the format.

function complain(text) {
	print text >"/dev/stderr"
	failed = 1
}

function squeeze(text) {
	gsub(/[ \t\r]+/, " ", text)
	sub(/ $/, "", text)
	return text
}

# The start of a line that begins a function or a struct, such as "PP(pp_goto)", or nothing.
function function_of(text) {
	if (text ~ /;/ || !match(text, /^[A-Za-z_][A-Za-z0-9_ *]*(\([A-Za-z0-9_]*\)?|[{])/)) return ""
	return substr(text, 1, RLENGTH)
}

function range_length(range, parts) {
	return split(range, parts, ",") == 2 ? parts[2] + 0 : 1
}

function start_hunk(heading, kept) {
	hunks++
	file_of[hunks] = file
	number[hunks] = "Hunk #" (++in_file) (folder ? " of " folder : "")
	old_left = range_length($2)
	new_left = range_length($3)
	by_address[file ":" (substr($2, 2) + 0) (folder ? " of " folder : "")] = hunks
	heading = $0
	sub(/^@@[^@]*@@ */, "", heading)
	inside[hunks] = function_of(heading)
	if (match(heading, /\[shared context [0-9]+,[0-9]+\]$/)) {
		split(substr(heading, RSTART + 16), kept, ",")
		before[hunks] = kept[1] + 0
		after[hunks] = kept[2] + 0
	}
}

function add_line(mark, n) {
	mark = $0 == "" ? " " : substr($0, 1, 1)
	if (mark !~ /[-+ ]/) {
		complain(file ": " number[hunks] " is malformed at line " FNR)
		exit
	}
	n = ++size[hunks]
	marks[hunks, n] = mark
	texts[hunks, n] = mark == "+" ? substr($0, 2) : squeeze(substr($0, 2))
	if (mark != " " && !first_change[hunks]) first_change[hunks] = n
	if (mark != " ") last_change[hunks] = n
	if (mark != "+") old_left--
	if (mark != "-") new_left--
}

function omit(address, h) {
	if (address == "all") for (h = 1; h <= hunks; h++) omitted[h] = 1
	else if (address in by_address) omitted[by_address[address]] = 1
	else complain(folder " omits the hunk at " address ", and there is none")
}

function read_source(name, text, current) {
	split("", inserted)
	split("", deleted)
	name = "./" name
	for (lines = 0; (getline text <name) > 0;) {
		source[++lines] = text
		squeezed[lines] = squeeze(text)
		function_at[lines] = current
		if (function_of(text) != "") current = text
	}
	function_at[lines + 1] = current
	close(name)
}

# Whether the hunk's lines FROM to TO are the source's from line AT on.
function matches(h, from, to, at, n, line) {
	line = at
	for (n = from; n <= to; n++)
		if (marks[h, n] != "+" && (line > lines || squeezed[line++] != texts[h, n])) return 0
	return inside[h] == "" || index(function_at[at], inside[h]) == 1 ||
		index(function_at[at + first_change[h] - from], inside[h]) == 1
}

function place(h, from, to, at, found, count, n) {
	from = h in before ? first_change[h] - before[h] : 1
	to = h in after ? last_change[h] + after[h] : size[h]
	for (at = 1; at <= lines + 1; at++)
		if (matches(h, from, to, at)) found = found (count++ ? ", " : "") at
	if (count != 1)
		return complain(file_of[h] ": " number[h] " FAILED: " (count ? "it fits at each of lines " found : \
			"its lines are not in " (inside[h] == "" ? "the file" : inside[h])))

	at = found + 0
	for (n = from; n <= to; n++) {
		if (marks[h, n] != " " && at in changed_by && changed_by[at] != h)
			return complain(file_of[h] ": " number[h] " FAILED: another hunk changes line " at " too")
		if (marks[h, n] != " ") changed_by[at] = h
		if (marks[h, n] == "+") inserted[at] = inserted[at] texts[h, n] "\n"
		else deleted[at++] = marks[h, n] == "-"
	}
}

function patch_file(name, copy, h, at) {
	read_source(name)
	split("", changed_by)
	for (h = 1; h <= hunks; h++) if (file_of[h] == name && !omitted[h]) place(h)
	for (at = 1; at <= lines + 1; at++)
		printf "%s%s", inserted[at], (at > lines || deleted[at] ? "" : source[at] "\n") >copy
	close(copy)
	print name
}

FNR == 1 {
	folder = match(FILENAME, /\/[0-9]+\.[0-9]+\/[^\/]*$/) ? substr(FILENAME, RSTART + 1) : ""
	sub(/\/.*/, "", folder)
	file = ""
}
{ sub(/\r$/, "") }
old_left > 0 || new_left > 0 { add_line(); next }
/^Omits: / { omit(substr($0, 8)); next }
/^\+\+\+ b\// { file = substr($0, 7); sub(/\t.*/, "", file); in_file = 0; next }
/^@@ / && file != "" { start_hunk(); next }
/^@@ / || (file != "" && /^[-+ \\]/ && !/^--- /) { complain(FILENAME ": line " FNR " belongs to no hunk") }

END {
	if (old_left > 0 || new_left > 0) complain(file ": " number[hunks] " is cut short")
	if (!hunks) complain("it has no hunk")
	if (failed) exit 1
	for (h = 1; h <= hunks; h++)
		if (!omitted[h] && !done[file_of[h]]++) patch_file(file_of[h], ENVIRON["COPIES"] "/" (++files))
	exit failed
}
