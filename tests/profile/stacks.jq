# Turns a profile into what `probesmith stack` would have printed for each of its stacks, with a count.
. as $profile | .tree as $tree
| def frames($path):
	if $path < 0 then []
	else [$profile.functions[$tree.function[$path]] | {sub: .name, file, line: $tree.line[$path]}] + frames($tree.parent[$path])
	end;
range($tree.parent | length) | select($tree.samples[.] > 0) | {count: $tree.samples[.], threads: [{frames: frames(.)}]}
