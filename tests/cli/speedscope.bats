#!/usr/bin/env bats
# speedscope's format, against the schema and the viewer in its npm package: make check-speedscope.
# shellcheck disable=SC2016 # JavaScript.

load reports

setup_file() {
	need_program npm node
	npm install --silent --ignore-scripts --no-audit --prefix "$BATS_FILE_TMPDIR" speedscope@1.25.0 ajv@8.17.1
	export NODE_PATH=$BATS_FILE_TMPDIR/node_modules
	export RELEASE=$NODE_PATH/speedscope/dist/release
}

# validate FILE: prints "valid", or the first fault.
validate() {
	node -e 'const check = new (require("ajv"))().compile(require(`${process.env.RELEASE}/file-format-schema.json`));
		console.log(check(require(`./${process.argv[1]}`)) ? "valid" : check.errors[0].message)' "$1"
}

@test "every kind of recording meets the schema, also with hostile names or no samples" {
	local recording
	with_hostile_names && mv r.json hostile.json
	with_profile
	jq '.tree[] = [] | .functions = []' r.json >empty.json
	for recording in "$SAVED"/*.json hostile.json empty.json r.json; do
		"$PROBESMITH" report "$recording" -o r.speedscope.json 2>r.err
		assert_equal "$recording: $(validate r.speedscope.json)" "$recording: valid"
	done
	jq 'del(.shared)' r.speedscope.json >bad.json
	assert_equal "$(validate bad.json)" "must have required property 'shared'"
}

@test "speedscope opens a profile, and its sandwich view has our figures" {
	need_program chromium && with_profile
	"$PROBESMITH" report r.json -o r.speedscope.json 2>r.err
	echo "speedscope.loadFileFromBase64('r.speedscope.json', '$(base64 -w0 r.speedscope.json)')" >profile.js
	run -0 visit r.json ":open $RELEASE/index.html#localProfilePath=$PWD/profile.js&view=sandwich" \
		'until(() => document.body.innerText.includes("Blog#slug")).then(() => say(document.body.innerText.replace(/\s+/g, " ")))'
	assert_contains "$output" 'cpu (1/3)' '800.00ms (80%) 100.00ms (10%) Blog#slug'
}
