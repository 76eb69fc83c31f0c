# Makes a profile of 'SAMPLES|PROCESS|THREAD|STATE|FRAME FRAME...', where a frame is CLASS#METHOD@LINE.
[$ARGS.positional[] | split("|") | {count: (.[0] | tonumber), labels: .[1:4], frames: (.[4] | split(" ") | map(split("@")))}] as $stacks
| ([$stacks[].frames[][0]] | unique) as $names
| ([$stacks[].labels[]] | unique) as $texts
| (reduce $stacks[] as $stack ([]; length as $first | . + [
    $stack.frames | length as $depth | to_entries[] | .value as [$name, $line] | (.key == $depth - 1) as $last
    | (if $last then $stack.count else 0 end) as $count | (if $stack.labels[2] == "running" then $count else 0 end) as $running
    | ($stack.labels | map(. as $text | if $last then $texts | index($text) else -1 end)) as [$process, $thread, $state]
    | {parent: (if .key > 0 then $first + .key - 1 else -1 end), function: ($names | index($name)), line: ($line | tonumber),
       $process, $thread, $state, samples: $count, cpu_samples: $running,
       self_cpu_ns: ($running * 10000000), self_wall_ns: ($count * 10000000)}])) as $paths
| {format: 1, kind: "profile", source: "samples", target: "puma", started: 1798189719, duration_ns: 3000000000,
   exact: true, lost: {}, rate: 100, $texts,
   functions: [$names[] | split("#") | (.[0] != "Blog") as $native
     | {package: .[0], name: .[1], file: (if $native then "" else "/srv/blog.rb" end), line: (if $native then 0 else 45 end),
        language: "ruby", $native, singleton: false}],
   tree: ($paths[0] | with_entries(.key as $key | .value = [$paths[][$key]])),
   listing: [{line: 48, code: "  def slug(title)"}, {line: 49, code: "    title.gsub(/<b>/, '')"}, {line: 50, code: "  end"}]
     | map(.file = "/srv/blog.rb")}
