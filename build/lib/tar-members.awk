# Reads `tar -tv --quoting-style=c`. Prints the one top folder, or prints what is wrong and fails.

function refuse(why) {
	print why
	failed = 1
	exit 1
}

# Take the next quoted string from `rest`, with its escapes left in.
function quoted(    text) {
	match(rest, /"([^"\\]|\\.)*"/)
	text = substr(rest, RSTART + 1, RLENGTH - 2)
	rest = substr(rest, RSTART + RLENGTH)
	return text
}

# The path without "." and "..", or "/" if it ever leaves the top folder.
function resolved(path,    parts, count, kept, depth, i) {
	if (path ~ /^\//)
		return "/"
	count = split(path, parts, "/")
	for (i = 1; i <= count; i++) {
		if (parts[i] == ".." && --depth < 1)
			return "/"
		if (parts[i] != ".." && parts[i] != "." && parts[i] != "")
			kept[++depth] = parts[i]
	}
	path = ""
	for (i = 1; i <= depth; i++)
		path = path (i > 1 ? "/" : "") kept[i]
	return path
}

function inside(path) {
	return path == top || index(path, top "/") == 1
}

function parent(path) {
	return sub(/\/[^\/]*$/, "", path) ? path : ""
}

{
	type = substr($0, 1, 1)
	rest = $0
	name = quoted()
	path = resolved(name)
	if (path == "" && type == "d")
		next
	if (top == "") {
		top = path
		sub(/\/.*/, "", top)
	}
	if (path == "/" || name ~ /(^|\/)\.\.(\/|$)/ || !inside(path) || (path == top && type != "d"))
		refuse("\"" name "\" is outside its folder")
	if (type !~ /[-dlh]/)
		refuse("\"" name "\" is a device or another special file")
	if (type == "l" || type == "h") {
		target = quoted()
		if (target ~ /^\// || !inside(resolved(type == "l" ? parent(path) "/" target : target)))
			refuse("the link \"" name "\" leads outside its folder")
		if (type == "l" || resolved(target) in link)
			link[path] = 1
	}
	member[path] = name
}

END {
	if (failed)
		exit 1
	if (top == "")
		refuse("it is empty")
	for (path in member)
		for (folder = parent(path); folder != ""; folder = parent(folder))
			if (folder in link)
				refuse("\"" member[path] "\" lies behind a link")
	print top
}
