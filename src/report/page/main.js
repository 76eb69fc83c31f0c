// Draws the page from the JSON that html.c has put in it.
{
  const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? 'null');
  const comparison = embedded('comparison');
  const recording = comparison?.new ?? embedded('recording');
  const started = new Date(recording.started * 1000).toUTCString();
  const exact = recording.exact && !recording.estimated && !comparison ? '; exact' : '';
  document.body.append(
    element('header', {}, element('h1', {}, document.title), faint(`${started}, for ${showTime(recording.duration_ns)}${exact}`)),
    recording.labels ? element('p', { id: 'tags' }, faint(Object.entries(recording.labels).map((pair) => pair.join('=')).join(', '))) : '',
    document.getElementById('notes') ?? '',
  );
  const pages = { cache: showCache, latency: showLatency, memory: showMemory, churn: showChurn };
  if (comparison) showChanges(comparison, embedded('difference'));
  else (pages[recording.kind] ?? showCalls)(recording, embedded('metrics'), embedded('libraries-folded'));
}
