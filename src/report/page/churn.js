// The page for churn: the lines that cost most, what mends each kind, and then the stacks.

const SUBJECTS_SHOWN = 5;

const MENDS = new Map([
  ['method', 'A method was defined or removed, or a class’s ancestors changed. Do that once, at load time. In Ruby, replace OpenStruct with a Struct or a Hash, and extend with a class that includes the module. In Perl, pass a code reference instead of assigning to a glob or to @ISA. The cost leaves out the lookups that follow.'],
  ['constant', 'A constant was set or removed, so every site that names it must look it up again, and YJIT drops the code that relied on it. Keep what changes in a variable, or set the constant once. The cost leaves out the lookups that follow.'],
  ['jit', 'YJIT threw compiled code away. Some of that is part of warming up. If the count keeps growing, mend the method or constant row of the same line; for “tracing”, stop enabling a TracePoint. The cost leaves out compiling the code again.'],
  ['regex', 'A pattern was built while the program ran. Compile it once, and keep it in a constant, a qr// or a hash by its text. One that is marked “again” had been compiled before, usually for a string of another encoding: give the pattern a fixed one with /u, or the strings the same one.'],
  ['eval', 'A string was compiled. Compile it once into a method or a sub and call that, or use a block, send or a code reference. The cost leaves out running it, which starts with cold caches each time.'],
  ['exception', 'An exception was raised. If it is an expected outcome, test first or return a value instead, such as with Integer(text, exception: false). The cost leaves out making the exception and rescuing it.'],
]);

// Sites come with the costliest first, and so do the subjects of each line.
function churnLines(recording) {
  const code = new Map(recording.listing.map((line) => [showPlace(line), line.code]));
  const lines = new Map();
  for (const site of recording.sites) {
    const line = entryOf(lines, JSON.stringify([site.kind, site.file, site.line]),
      () => ({ ...site, count: 0, total_ns: 0, code: code.get(showPlace(site)), sites: [] }));
    line.count += site.count;
    line.total_ns += site.total_ns;
    line.sites.push(site);
  }
  return [...lines.values()];
}

function churnSubjects(line) {
  const shown = line.sites.slice(0, SUBJECTS_SHOWN);
  const rest = line.count - sumOf(shown.map((site) => site.count));
  return [...shown.map((site) => element('p', {}, faint(`${showCount(site.count)} × `), site.subject,
    site.blocks ? faint(` (${plural(site.blocks, 'block', 'blocks')})`) : '',
    ...site.library ? [faint(' in '), shortPlace(site.library)] : [])),
  rest ? element('p', {}, faint(`and ${showCount(rest)} more`)) : ''];
}

function churnMends(lines) {
  const kinds = [...MENDS].map(([kind, advice]) => {
    const own = lines.filter((line) => line.kind === kind);
    return { kind, advice, count: sumOf(own.map((line) => line.count)), cost: sumOf(own.map((line) => line.total_ns)) };
  });
  return element('dl', { id: 'remedies' }, ...kinds.filter(({ count }) => count).sort((a, b) => b.cost - a.cost).flatMap(
    ({ kind, advice, count, cost }) => [element('dt', {}, `${kind}: ${showCount(count)}, in ${showTime(cost)}`), element('dd', {}, advice)],
  ));
}

function showChurn(recording, metrics, application) {
  const lines = churnLines(recording);
  if (lines.length === 0) {
    document.body.append(element('p', {}, 'Nothing was invalidated, compiled or raised.'));
    return;
  }
  const table = new Table('sites', [
    { title: 'Cost', show: showTime, value: (line) => line.total_ns },
    { title: 'Count', show: showCount, value: (line) => line.count },
    { title: 'Line', value: showPlace, cell: (line) => [element('b', { className: 'name' }, line.kind), ' ', shortPlace(line),
      line.code ? element('code', {}, line.code.trim()) : '', ...churnSubjects(line)] },
  ], 10);
  document.body.append(
    element('div', { className: 'beside' },
      element('div', {}, element('h2', {}, 'The lines that cost most'), table.node),
      element('aside', {}, element('h2', {}, 'What usually mends it'), churnMends(lines))),
    element('h2', {}, 'The stacks'),
  );
  table.fill(lines);
  showCalls(recording, metrics, application);
}
