// The page for the method cache.

const NAMES_SHOWN = 6;

const REMEDIES = new Map([
  ['cold', 'The first call at a site. It needs no mending, unless eval keeps making new code: compile that once.'],
  ['class_changed', 'The site sees several classes in turn. Group the objects by class, or give each common class a site of its own.'],
  ['singleton', 'Each receiver has a class of its own, from extend, singleton_class or OpenStruct. Use a plain class or a Struct, and include the module once.'],
  ['invalidated', 'The method was defined, removed or overridden after the site had cached it. Do that once, at load time; the table of invalidations says where it happens.'],
  ['refined', 'Some module refines this method, and the receiver inherits it. Ruby 3.3 and 3.4 then cache the call for the ancestor, so it always misses. Define the method in the receiver’s own class, or drop the refinement.'],
  ['no_method', 'The call ends in method_missing, which is never cached. Define the method, perhaps on its first use.'],
]);

function showTally(title, tally) {
  const pairs = Object.entries(tally).sort((a, b) => b[1] - a[1]);
  const rest = pairs.length > NAMES_SHOWN ? `, and ${showCount(pairs.length - NAMES_SHOWN)} more` : '';
  const list = pairs.slice(0, NAMES_SHOWN).map(([name, count]) => `${name} ${showCount(count)}`).join(', ');
  return pairs.length ? element('p', {}, faint(`${title}: `), list + rest) : '';
}

function cacheFigures({ hits, misses, duration_ns: duration }) {
  const pairs = [['misses', showCount(misses)]];
  if (hits === null) pairs.push(['misses a second', showCount(Math.round(duration && misses * 1e9 / duration))]);
  else pairs.push(['hits', showCount(hits)]);
  if (hits !== null && hits + misses > 0) pairs.push(['hit rate', showShare(hits, hits + misses)]);
  return figures(pairs);
}

function remedies(sites) {
  const totals = new Map();
  for (const site of sites) {
    for (const [reason, count] of Object.entries(site.reasons)) totals.set(reason, (totals.get(reason) ?? 0) + count);
  }
  return element('dl', { id: 'remedies' }, ...[...totals].sort((a, b) => b[1] - a[1]).slice(0, 20).flatMap(
    ([reason, count]) => [element('dt', {}, `${reason}: ${showCount(count)}`), element('dd', {}, REMEDIES.get(reason) ?? '')],
  ));
}

function showCache(recording) {
  document.body.append(cacheFigures(recording));
  if (recording.sites.length + recording.invalidations.length === 0) {
    document.body.append(element('p', {}, `These are totals for the ${recording.cache} cache. `,
      'Sites are recorded on a probesmith build of Ruby, without --totals.'));
    return;
  }
  const name = (text) => element('b', { className: 'name' }, text);
  const subject = (item) => (item.method ? `${item.class}#${item.method}` : `${item.class}, every method`);
  const sites = new Table('sites', [
    { title: 'Misses', show: showCount, value: (site) => site.misses },
    { title: 'Hits', show: showCount, value: (site) => site.hits },
    { title: 'Site', value: (site) => site.file, cell: (site) => [name(site.method), ' ', shortPlace(site),
      site.code ? element('code', {}, site.code) : '', showTally('classes', site.classes), showTally('reasons', site.reasons)] },
  ]);
  const invalidations = new Table('invalidations', [
    { title: 'Times', show: showCount, value: (item) => item.count },
    { title: 'What, and by which line', value: (item) => item.class, cell: (item) => [name(subject(item)), ' ', shortPlace(item)] },
  ], 20);
  const holds = (...words) => words.join(' ').toLowerCase().includes(sought());
  document.body.append(element('div', { className: 'controls' }, searchBox(), toggle('hitting', 'Also sites that never missed')),
    element('div', { className: 'beside' },
      element('div', {}, element('h2', {}, 'The worst sites'), sites.node),
      element('aside', {}, element('h2', {}, 'Why they miss, and what usually mends it'), remedies(recording.sites),
        element('h2', {}, 'Who invalidated what'), invalidations.node)));
  view.watch(['search', 'hitting'], () => {
    sites.fill(recording.sites.filter((site) => (site.misses || view.get('hitting'))
      && holds(site.method, showPlace(site), site.code ?? '', Object.keys(site.classes), Object.keys(site.reasons))));
    // Those with no file are from Ruby's own start.
    invalidations.fill(recording.invalidations.filter((item) => item.file && holds(subject(item), showPlace(item))));
  });
}
