# Prints each sampled stack that the program in $source cannot have. A line of it that ends in
# "# in A B, calls C" can be the place of a frame of A or B, whose callee is then a frame of C.
# The outermost frame is always "top", and a Ruby method goes without its class. "(JIT code)" stands
# for any innermost frame, which may be the only one.

def short: sub("^block .*"; "block") | sub("^.*(::|#|\\.)"; "") | sub("^(<main>|\\(top level\\))$"; "top");

($source | split("\n") | map(capture("# in (?<in>[^,]*)(, calls (?<calls>.*))?$") // {} | map_values(. // "" | split(" ")))) as $lines
| inputs.threads[]
| select(.error or [.frames[].sub] != ["(JIT code)"])
| [.frames[] | select(.sub != "(JIT code)" and .sub != "(garbage collection)" and (.file | startswith("<internal:") | not)) | {sub: (.sub | short), line}] as $frames
| select(.error or $frames[-1].sub != "top" or any(range($frames | length);
	. as $i | $frames[$i] as $frame | $lines[$frame.line - 1] as $line
	| if $frame.line == 0 then $i > 0
	  else ($line.in // [] | index($frame.sub) | not) or ($i > 0 and ($line.calls | index($frames[$i - 1].sub) | not))
	  end))
| [.error // empty] + [$frames[] | "\(.sub):\(.line)"] | join(" ")
