// Draws the page from the JSON that html.c has put in it.
{
  const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? 'null');
  const recording = embedded('recording');
  const started = new Date(recording.started * 1000).toUTCString();
  const exact = recording.exact && !recording.estimated ? '; exact' : '';
  document.body.append(
    element('header', {}, element('h1', {}, document.title), faint(`${started}, for ${showTime(recording.duration_ns)}${exact}`)),
    document.getElementById('notes') ?? '',
  );
  const pages = { cache: showCache, latency: showLatency, memory: showMemory, churn: showChurn };
  (pages[recording.kind] ?? showCalls)(recording, embedded('metrics'), embedded('libraries-folded'));
}
