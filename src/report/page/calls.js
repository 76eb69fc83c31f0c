// The page for calls and faults.

function labelOf(item) {
  if (!item.package) return item.name;
  const separator = item.singleton ? '.' : '#';
  return item.package + (item.language === 'perl' ? '::' : separator) + item.name;
}

// Under recursion a weight goes to the caller of the outermost call, and to the callee of the
// innermost. So the callers add up to the function's total, and the callees to that less its own.
function neighboursOf(chosen, { functions, tree }, own) {
  const sides = { callers: new Map(), callees: new Map() };
  const entry = (side, item) => {
    if (!side.has(item)) side.set(item, { item, calls: 0, weight: 0 });
    return side.get(item);
  };
  const viaCaller = [];
  const viaCallee = [];
  tree.parent.forEach((parent, path) => {
    const item = functions[tree.function[path]];
    const above = functions[tree.function[parent]];
    // Nothing calls a row that stands for no function, such as (top level).
    const caller = item === chosen && item.language ? entry(sides.callers, above) : undefined;
    const callee = above === chosen ? entry(sides.callees, item) : undefined;
    if (caller) caller.calls += tree.calls[path];
    if (callee) callee.calls += tree.calls[path];
    viaCaller.push(viaCaller[parent] ?? caller);
    viaCallee.push(item === chosen ? undefined : callee ?? viaCallee[parent]);
    if (viaCaller[path]) viaCaller[path].weight += own[path];
    if (viaCallee[path]) viaCallee[path].weight += own[path];
  });
  return sides;
}

// A metric that is the sum of its parts has no array in the tree, and no column but its total.
function measuresOf(metrics, tree) {
  const format = (metric) => (metric.time ? showTime : showCount);
  const column = (word, key, metric) => (
    { title: word[0].toUpperCase() + word.slice(1), show: format(metric), value: (item) => item[key] });
  const valuesOf = ({ name, parts }) => (parts.length
    ? tree.parent.map((_, path) => parts.reduce((sum, part) => sum + tree[part][path], 0)) : tree[name]);
  return {
    weights: [...metrics].sort((a, b) => b.leads - a.leads).map((metric) => (
      { name: metric.weight.replaceAll('_', ' '), own: valuesOf(metric), show: format(metric) })),
    columns: metrics.flatMap((metric) => [...metric.parts.length ? [] : [column(metric.word, metric.name, metric)],
      ...metric.total ? [column('total', metric.total, metric)] : []]),
  };
}

function showCalls(recording, metrics) {
  const { functions, tree } = recording;
  const { weights, columns } = measuresOf(metrics, tree);
  const neighbours = element('div', { id: 'neighbours' }, faint('Choose a name to see its callers and callees.'));
  const matched = element('span', { id: 'matched' });
  const link = (item) => element('button', { className: 'name', onclick: () => select(item) }, item.label);
  functions.forEach((item) => { item.label = labelOf(item); });

  function select(chosen) {
    const sides = neighboursOf(chosen, recording, weights[0].own);
    const table = (id) => new Table(id, [
      { title: 'Total', show: weights[0].show, value: (row) => row.weight },
      { title: 'Calls', show: showCount, value: (row) => row.calls },
      { title: id === 'callers' ? 'Caller' : 'Callee', value: (row) => row.item?.label ?? '',
        cell: (row) => [row.item ? link(row.item) : faint('(top level)')] },
    ], [...sides[id].values()], 0).node;
    neighbours.replaceChildren(element('h3', {}, chosen.label), faint(showPlace(chosen)), table('callers'),
      table('callees'));
  }

  const flame = new Flame(functions, tree, select);
  const table = new Table('functions', [...columns,
    { title: 'Name', value: (item) => item.label, cell: (item) => [link(item), ' ', shortPlace(item)] },
  ], [...functions], 0);

  let sought = '';
  function search(text) {
    sought = text;
    functions.forEach((item) => { item.matches = text !== '' && item.label.toLowerCase().includes(text); });
    table.filter((item) => item.matches || text === '');
    matched.textContent = text && `${showShare(flame.matchedWeight(), flame.total[flame.root])} matched`;
    flame.draw();
  }

  const chooser = element('select', { id: 'weight', ariaLabel: 'Width' },
    ...weights.map(({ name }) => element('option', {}, `Width: ${name}`)));
  chooser.onchange = () => {
    flame.weigh(weights[chooser.selectedIndex].own, weights[chooser.selectedIndex].show);
    search(sought);
  };
  document.body.append(
    figures([...weights.map(({ name, own, show }) => [name, show(own.reduce((a, b) => a + b, 0))]),
      ['functions', showCount(functions.filter((item) => item.language).length)], ['stacks', showCount(tree.parent.length)]]),
    element('div', { className: 'controls' }, chooser, searchBox(search),
      element('button', { id: 'reset', onclick: () => flame.zoom(flame.root) }, 'Zoom out'),
      faint('Click a frame to zoom in. Blue-green frames are XS or C.'), matched),
    element('div', { id: 'graph' }, flame.canvas), flame.pointed,
    element('div', { className: 'beside' }, table.node, neighbours),
  );
  chooser.onchange();
}
