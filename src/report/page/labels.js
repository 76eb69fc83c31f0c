// The choice of a process, a thread and a state, and the sums over what is chosen.

// Each label narrows those before it.
const LABELS = { process: 'All processes', thread: 'All threads', state: 'All states', kind: 'All kinds', class: 'All classes' };
const LABEL_KEYS = Object.keys(LABELS);

const formatOf = (metric) => ({ time: showTime, bytes: showBytes })[metric.unit] ?? showCount;
const nameOf = (metric) => (metric.clock ? `${metric.weight.replace('cpu', 'CPU')} time` : (metric.weight.includes('_') ? metric.name : metric.weight).replaceAll('_', ' '));
const sumOf = (values) => values.reduce((a, b) => a + b, 0);

// Pairs of a label's name and its text. A choice that no path would meet counts as none.
function chosenLabels(tree, keys = LABEL_KEYS) {
  const labels = [];
  for (const key of keys) {
    if (view.get(key) && tree.tally(key, labels).has(view.get(key))) labels.push([key, view.get(key)]);
  }
  return labels;
}

// The busiest come first, with their shares of the metric that WEIGHT gives.
function labelChoosers(tree, weight) {
  return LABEL_KEYS.flatMap((key, index) => {
    const broader = LABEL_KEYS.slice(0, index);
    const options = () => {
      const labels = chosenLabels(tree, broader);
      const values = tree.values(weight(), labels);
      const whole = sumOf(values);
      return [['', LABELS[key]], ...[...tree.tally(key, labels, values)].sort((a, b) => b[1] - a[1])
        .map(([text, sum]) => [text, `${key} ${text} (${showShare(sum, whole)})`])];
    };
    if (tree.tally(key, []).size < 2) return [];
    return [chooser(key, key, options, ['weight', ...broader], key === 'process' ? { thread: '' } : {})];
  });
}

function summary(tree, metrics, duration) {
  const labels = chosenLabels(tree);
  const pairs = metrics.map((metric) => [nameOf(metric), formatOf(metric)(sumOf(tree.values(metric, labels)))]);
  const threads = tree.tally('thread', labels).size;
  const over = tree.arrays.thread
    ? `${plural(threads, 'thread', 'threads')} in ${plural(tree.tally('process', labels).size, 'process', 'processes')}`
    : 'all threads and processes';
  const exceeds = metrics.some((metric) => metric.unit === 'time') && threads !== 1;
  if (!tree.places) {
    pairs.push(['functions', showCount(tree.functions.filter((item) => item.language).length)], ['stacks', showCount(tree.root)]);
  }
  return [figures(pairs), element('p', { id: 'summed', className: 'faint' },
    `Figures are sums over ${over}${exceeds ? `, so a time can exceed the ${showTime(duration)} of the trace` : ''}.`)];
}
