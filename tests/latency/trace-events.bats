#!/usr/bin/env bats
# Trace events, under the parser of Chrome's DevTools from npm: make check-trace-events.
# shellcheck disable=SC2016 # JavaScript.

load latency

@test "DevTools' parser finds the slow call, and the threads with their stacks" {
	need_program npm node && need_ruby
	npm install --silent --ignore-scripts --no-audit --prefix . @paulirish/trace_engine@0.0.53
	record latency --span 'Shop#call' --keep 1 -o r.trace.json -- "$RUBY_BIN" "$BATS_TEST_DIRNAME/planted.rb" starve
	run -0 node --input-type=module -e '
		import { readFileSync } from "node:fs";
		globalThis.DOMRect = class {};
		const { Processor } = await import("@paulirish/trace_engine");
		const model = Processor.TraceProcessor.createWithAllHandlers();
		await model.parse(JSON.parse(readFileSync("r.trace.json")).traceEvents, {});
		const path = (node) => [node.entry.name, ...node.children.slice(0, 1).flatMap(path)];
		for (const { threads } of model.parsedTrace.Renderer.processes.values())
			for (const { name, tree } of threads.values()) console.log(`${name}: ${path([...tree.roots][0]).join(" > ")}`);'
	assert_contains "$output" ': Shop#call > waiting for the GVL' 'Shop#call > Shop#starve' 'neighbour: ' 'Shop#hog'
}
