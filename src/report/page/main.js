{
  const recording = JSON.parse(document.getElementById('recording').textContent);
  const started = new Date(recording.started * 1000).toUTCString();
  document.body.append(element('h1', {}, document.title),
    element('p', {}, faint(`${started}, for ${showTime(recording.duration_ns)}${recording.exact && !recording.estimated ? '; exact' : ''}`)));
  if (recording.tree) showCalls(recording, JSON.parse(document.getElementById('metrics').textContent));
  else showCache(recording);
}
