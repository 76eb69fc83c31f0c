// The page for a call tree: calls, faults or a profile. METRICS are rows of the tracer's own table.

const LABELS = { process: 'All processes', thread: 'All threads', state: 'All states' };
const WEIGHING = ['weight', ...Object.keys(LABELS)];

const formatOf = (metric) => (metric.time ? showTime : showCount);
const nameOf = (metric) => (metric.clock ? `${metric.weight.replace('cpu', 'CPU')} time` : metric.weight.replaceAll('_', ' '));

// A metric that is the sum of its parts has no column but its total.
function countedColumns(metrics) {
  const column = (word, key, metric) => (
    { title: word[0].toUpperCase() + word.slice(1), show: formatOf(metric), value: (item) => item[key] });
  return metrics.flatMap((metric) => [...metric.parts.length ? [] : [column(metric.word, metric.name, metric)],
    ...metric.total ? [column('total', metric.total, metric)] : []]);
}

// A profile's columns follow the clock and the labels that are chosen.
function sampledColumns(tree) {
  const show = (ns) => element('span', {}, showShare(ns, tree.whole), ' ', faint(showTime(ns)));
  return [{ title: 'Self', show, value: (row) => row.self }, { title: 'Total', show, value: (row) => row.total }];
}

function chosenLabels(tree) {
  return Object.keys(LABELS).filter((key) => tree.arrays[key] && tree.texts.includes(view.get(key)) && view.get(key))
    .map((key) => [key, view.get(key)]);
}

// The texts that a label has, among the paths that have LABELS.
function textsOf(tree, key, labels) {
  const indexes = (tree.arrays[key] ?? []).filter(
    (index, path) => index >= 0 && labels.every(([other, text]) => tree.texts[tree.arrays[other][path]] === text),
  );
  return [...new Set(indexes)].map((index) => tree.texts[index])
    .sort(new Intl.Collator('en', { numeric: true }).compare);
}

function labelChoosers(tree) {
  return Object.entries(LABELS).flatMap(([key, all]) => {
    const texts = textsOf(tree, key, []);
    const options = [['', all], ...texts.map((text) => [text, `${key} ${text}`])];
    const select = chooser(key, key, options, key === 'process' ? { thread: '' } : {});
    view.watch(key === 'thread' ? ['process'] : [], () => {
      const left = new Set(textsOf(tree, key, chosenLabels(tree).filter(([other]) => key === 'thread' && other === 'process')));
      for (const option of select.options) option.hidden = option.value !== '' && !left.has(option.value);
    });
    return texts.length > 1 ? [select] : [];
  });
}

function summary(tree, metrics, duration) {
  const labels = chosenLabels(tree);
  const pairs = metrics.map((metric) => [nameOf(metric), formatOf(metric)(tree.values(metric, labels).reduce((a, b) => a + b, 0))]);
  const threads = textsOf(tree, 'thread', labels).length;
  const over = tree.arrays.thread
    ? `${plural(threads, 'thread', 'threads')} in ${plural(textsOf(tree, 'process', labels).length, 'process', 'processes')}`
    : 'all threads and processes';
  const exceeds = metrics.some((metric) => metric.time) && threads !== 1;
  if (!tree.places) {
    pairs.push(['functions', showCount(tree.functions.filter((item) => item.language).length)], ['stacks', showCount(tree.root)]);
  }
  return [figures(pairs), element('p', { id: 'summed', className: 'faint' },
    `Figures are sums over ${over}${exceeds ? `, so a time can exceed the ${showTime(duration)} of the trace` : ''}.`)];
}

function showCalls(recording, metrics) {
  const tree = new Tree(recording);
  const sampled = tree.places !== undefined;
  const ranked = [...metrics].sort((a, b) => b.leads - a.leads);
  const weights = ranked.filter((metric) => metric.clock || !sampled);
  const weight = () => weights.find((metric) => metric.weight === view.get('weight')) ?? weights[0];
  const show = (value) => formatOf(weight())(value);
  const flame = new Flame(tree, show);
  const panel = new Panel(tree, show);
  const functions = new Table('functions', [...sampled ? sampledColumns(tree) : countedColumns(metrics),
    { title: 'Name', value: (item) => item.label, cell: (item) => [panel.link(item), ' ', shortPlace(item)] }]);
  const lines = new Table('lines', [...sampledColumns(tree), { title: 'Line', value: showPlace,
    cell: (place) => [panel.link(place.item, shortPlace(place)), place.code ? element('code', {}, place.code.trim()) : ''] }], 10);
  const heading = element('div');
  const matched = element('span', { id: 'matched', role: 'status' });

  document.body.append(heading,
    element('div', { className: 'controls' },
      chooser('weight', 'Width', weights.map((metric, index) => [index ? metric.weight : '', `${sampled ? 'Clock' : 'Width'}: ${nameOf(metric)}`])),
      ...labelChoosers(tree), toggle('inverted', 'Inverted', { zoom: '' }), searchBox(),
      element('button', { id: 'reset', onclick: () => view.set({ zoom: '' }) }, 'Zoom out'), matched),
    flame.node, flame.pointed,
    element('p', { className: 'faint hint' }, 'Click a frame to zoom in, or use the arrow keys, Enter and Escape. Blue-green frames are XS or C.'),
    element('div', { className: 'beside' }, panel.node, element('div', {},
      ...sampled ? [element('h2', {}, 'Lines'), lines.node, element('h2', {}, 'Functions')] : [], functions.node)));

  view.watch(WEIGHING, () => {
    tree.weigh(tree.values(weight(), chosenLabels(tree)));
    heading.replaceChildren(...summary(tree, ranked, recording.duration_ns));
  });
  view.watch([...WEIGHING, 'search'], () => {
    const under = tree.search(sought());
    const found = tree.functions.filter((item) => (item.matches || !sought()) && (item.total || !sampled));
    functions.fill(found);
    lines.fill(tree.lines.filter((place) => place.total && (!sought() || place.matches || place.item.named)));
    matched.textContent = sought() && (found.length ? `${showShare(under, tree.whole)} matched` : 'Nothing matches.');
  });
  view.watch([...WEIGHING, 'inverted'], () => flame.reset(view.get('inverted') !== ''));
  view.watch([...WEIGHING, 'inverted', 'zoom'], () => flame.zoom(view.get('zoom')));
  view.watch(['search'], () => {
    flame.draw();
    flame.revealMatch();
  });
  view.watch([...WEIGHING, 'function'], () => panel.draw());
}
