// The page for latency: the spans, the slowest calls, and for one of those its threads and stacks.

const PARTS = [['cpu_ns', 'CPU'], ['gc_ns', 'GC'], ['lock_wait_ns', 'waiting for the GVL'], ['blocked_ns', 'blocked']];
const PART_COLOURS = { cpu_ns: '#f97316', gc_ns: '#a855f7', lock_wait_ns: '#dc2626', blocked_ns: '#94a3b8' };

const percent = (part, whole) => `${whole ? 100 * part / whole : 0}%`;
const bar = (title, style) => element('span', { title, style: `display: inline-block; height: 100%; ${style}` });
const track = (height, ...bars) => element('div',
  { style: `position: relative; height: ${height}; min-width: 6em; font-size: 0; white-space: nowrap` }, ...bars);

// A bar for each doubling, on a scale of logarithms, so that one call among a million shows.
function histogramOf({ histogram }) {
  const octaves = new Map();
  for (const [limit, calls] of histogram) {
    const octave = Math.ceil(Math.log2(limit + 1));
    octaves.set(octave, (octaves.get(octave) ?? 0) + calls);
  }
  if (!octaves.size) return '';
  const [first, last, most] = [Math.min(...octaves.keys()), Math.max(...octaves.keys()), Math.max(...octaves.values())];
  const bars = Array.from({ length: last - first + 1 }, (_, index) => {
    const calls = octaves.get(first + index) ?? 0;
    return bar(`up to ${showTime(2 ** (first + index))}: ${plural(calls, 'call', 'calls')}`,
      `width: 12px; margin-right: 1px; background: var(--accent); height: ${percent(Math.log1p(calls), Math.log1p(most))}`);
  });
  return element('div', { className: 'histogram', style: 'display: flex; align-items: end; gap: .5rem' },
    faint(showTime(2 ** (first - 1))),
    element('div', { style: 'display: flex; align-items: end; height: 32px' }, ...bars), faint(showTime(2 ** last)));
}

function spansTable(spans) {
  const time = (title, key) => ({ title, show: showTime, value: (span) => span[key] });
  const table = new Table('spans', [time('Total', 'total_ns'), { title: 'Calls', show: showCount, value: (span) => span.calls },
    time('p50', 'p50_ns'), time('p90', 'p90_ns'), time('p99', 'p99_ns'), time('Max', 'max_ns'),
    { title: 'Span', value: labelOf, cell: (span) => [element('b', { className: 'name' }, labelOf(span)), ' ', shortPlace(span),
      span.running ? faint(`, and ${span.running} still running`) : '', histogramOf(span)] }], 10);
  table.fill(spans, 'No sub or method matched.');
  return table.node;
}

const splitOf = (call) => track('14px', ...PARTS.map(([key, word]) => bar(`${word}: ${showTime(call[key])}`,
  `width: ${percent(call[key], call.wall_ns)}; background: ${PART_COLOURS[key]}`)));

function describeCall(call) {
  const [part, usual] = heaviest(PARTS, ([key]) => call[key]);
  const word = part === 'blocked_ns' && call.queued_ns > call.blocked_ns / 2 ? 'waiting for a core' : usual;
  return `mostly ${word}${call.estimated ? ' (estimated)' : ''}${call.hottest ? `, in ${call.hottest}` : ''}`
    + `${call.running ? '; still running' : ''}`;
}

function slowestTable(slowest) {
  const choose = (call) => {
    view.set({ call: slowest.indexOf(call), zoom: '', function: '', line: '' });
    document.getElementById('call').scrollIntoView();
  };
  const table = new Table('slowest', [{ title: 'Time', show: showTime, value: (call) => call.wall_ns },
    { title: 'Split', value: (call) => call.cpu_ns / call.wall_ns, cell: (call) => [splitOf(call)] },
    { title: 'Call', value: (call) => call.key ?? call.name, cell: (call) => [
      element('button', { className: 'name', onclick: () => choose(call) }, `${call.name} ${call.key ?? ''}`), ' ', faint(describeCall(call))] },
    { title: 'Began (UTC)', value: (call) => call.began_us, cell: (call) => [
      faint(`${new Date(call.began_us / 1000).toISOString().slice(11, 23)} in ${call.pid}`)] }], 5);
  table.fill(slowest, 'No call was slow enough to keep.');
  return table.node;
}

// A row for each thread that samples found during the call, with the call's own first.
function timelineOf(recording, call) {
  const { tree, texts, functions } = recording;
  const lanes = new Map();
  const slice = (start, duration, title, colour) => bar(title, `position: absolute; left: ${percent(start, call.wall_ns)};`
    + `width: max(1px, ${percent(duration, call.wall_ns)}); background: ${colour}`);
  for (const [start, duration, path, , , own, holds] of call.timeline) {
    let at = path;
    while (tree.parent[at] >= 0 && !hasSource(functions[tree.function[at]])) at = tree.parent[at];
    const [item, state] = [functions[tree.function[path]], texts[tree.state[path]]];
    const part = { running: 'cpu_ns', 'waiting for the GVL': 'lock_wait_ns' }[state] ?? 'blocked_ns';
    const place = showPlace({ file: functions[tree.function[at]].file, line: tree.line[at] });
    entryOf(lanes, `${texts[tree.thread[path]]}${own ? ' (this call)' : ''}`, () => []).push(
      slice(start, duration, `${labelOf(item)} at ${place}: ${state}${holds ? ', holding the GVL' : ''}`,
        PART_COLOURS[item.name === '(garbage collection)' ? 'gc_ns' : part]));
  }
  const waits = call.waits.map(([start, duration]) => slice(start, duration, showTime(duration), PART_COLOURS.lock_wait_ns));
  const rows = [...waits.length ? [['its waits for the GVL', waits]] : [], ...lanes];
  return element('table', { id: 'timeline' }, ...rows.map(([name, slices]) => element('tr', {},
    element('td', { style: 'width: 14em' }, name), element('td', { style: 'flex: 1' }, track('16px', ...slices)))));
}

function showChosenCall(recording, call, metrics, node) {
  const holder = call.lock_holder;
  const own = { self_wall_ns: recording.tree.parent.map(() => 0), samples: recording.tree.parent.map(() => 0) };
  for (const [, duration, path, samples] of call.timeline.filter((stretch) => stretch[5])) {
    own.self_wall_ns[path] += duration;
    own.samples[path] += samples;
  }
  node.replaceChildren(element('h2', {}, `${call.name} ${call.key ?? ''}: ${showTime(call.wall_ns)}, on thread ${call.tid} of process ${call.pid}`),
    element('div', { className: 'figures' }, ...PARTS.map(([key, word]) => element('div', {},
      element('b', { style: `color: ${PART_COLOURS[key]}` }, showTime(call[key])), word))),
    holder ? element('p', { id: 'holder' }, `For ${showTime(holder.held_ns)} of its waits, thread ${holder.thread} held the GVL in `,
      element('b', { className: 'name' }, holder.function), ' ', shortPlace(holder)) : '',
    timelineOf(recording, call));
  if (!sumOf(own.samples)) {
    node.append(element('p', {}, 'No sample fell inside this call. A higher --rate sees into shorter ones.'));
    return;
  }
  // Only the call's own thread has any weight, so there are no others to choose among.
  const arrays = { ...recording.tree, ...own, process: undefined, thread: undefined };
  const page = new CallsPage(new Tree({ ...recording, tree: arrays }, recording.listing), metrics, call.wall_ns, []);
  node.append(...page.nodes.slice(1));
  page.followView();
}

function showLatency(recording, metrics) {
  const { spans, slowest } = recording;
  const node = element('section', { id: 'call' });
  document.body.append(spansTable(spans), element('h2', {}, 'The slowest calls'), slowestTable(slowest), node);
  if (slowest.length) view.rebuild(['call'], () => showChosenCall(recording, slowest[view.get('call')] ?? slowest[0], metrics, node));
}
