// The page for a recording of memory: its holders and sites, and below them the call tree.

const withError = (count, error) => element('span', {}, showCount(count), count && error ? faint(` ±${Math.ceil(100 * error / count)}%`) : '');

function describeSite(site) {
  const under = site.application ? [faint(', under '), shortPlace(site.application)] : [];
  return [site.growth ? 'growth of ' : '', element('b', { className: 'name' }, site.class), ' ',
    site.file ? shortPlace(site) : faint(site.function), ...under];
}

function siteTable(recording) {
  // A column is given only its value, so a count takes its error along.
  const counts = (title, key) => ({ title, show: (figure) => withError(figure.valueOf(), figure.error),
    value: (site) => ({ valueOf: () => site[key], error: site[`${key}_error`] }) });
  return new Table('sites', [
    { title: 'Alive', show: showBytes, value: (site) => site.live_bytes },
    counts('Objects', 'live'),
    { title: 'Allocated', show: showBytes, value: (site) => site.allocated_bytes },
    counts('Objects', 'allocated'),
    ...recording.sites.some((site) => site.young) ? [{ title: 'Young', show: showCount, value: (site) => site.young }] : [],
    { title: 'Class and line', value: (site) => site.class, cell: describeSite },
  ], 10);
}

function holderTable() {
  return new Table('holders', [
    { title: 'Alive', show: showBytes, value: (holder) => holder.bytes },
    { title: 'Objects', show: showCount, value: (holder) => holder.objects },
    { title: 'Holder', value: (holder) => holder.path,
      cell: (holder) => [holder.cycle ? faint('a cycle that nothing else reaches: ') : '', element('b', { className: 'name' }, holder.path)] },
  ], 5);
}

function showMemory(recording, metrics, application) {
  const sites = siteTable(recording);
  const holders = holderTable();
  const holds = (...words) => words.join(' ').toLowerCase().includes(sought());
  document.body.append(element('h2', {}, 'What is alive, by the line that made it'), sites.node);
  if (!recording.sites.some((site) => site.stands_out)) document.body.append(element('p', { id: 'verdict' }, 'No line stands out.'));
  if (recording.collections) {
    document.body.append(element('p', { id: 'collections' },
      `${plural(recording.collections, 'garbage collection', 'garbage collections')} took ${showTime(recording.gc_ns)}.`));
  }
  if (recording.holders.length) document.body.append(element('h2', {}, 'What holds it'), holders.node);
  view.watch(['search'], () => {
    sites.fill(recording.sites.filter((site) => holds(site.class, site.function, showPlace(site))));
    holders.fill(recording.holders.filter((holder) => holds(holder.path)));
  });
  showCalls(recording, metrics, application);
}
