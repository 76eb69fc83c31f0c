// The page of a comparison: the totals, a differential flame graph, and the rows that changed.

function formatOfFigure(key) {
  const rounded = (value) => Math.round(value * 1000) / 1000;
  if (key.endsWith('_ns')) return (value) => showTime(Math.round(value));
  return (value) => (key.endsWith('bytes') ? showBytes : showCount)(rounded(value));
}

function showGrowth({ before, after }) {
  if (before === after) return 'no change';
  return before ? `${after > before ? '+' : ''}${(100 * (after - before) / before).toFixed(1)}%` : 'new';
}

// A frame is as wide as it is on one side, and its colour tells of both.
class DifferenceFlame extends Flame {
  constructor(tree, show, graph, divisors) {
    super(tree, show);
    this.graph = graph;
    this.divisors = divisors;
    this.owns = ['before', 'after'].map((key, side) => Float64Array.from(graph.tree[key], (value) => value / divisors[side]));
    this.totals = this.owns.map((own) => {
      tree.weigh(own);
      return tree.total;
    });
  }

  changeOf(frame) {
    const paths = [...frame.paths.keys()];
    const values = this.totals.map((total) => paths.reduce((sum, path) => sum + total[path], 0));
    const variance = values.reduce((sum, value, side) => sum + value * this.graph.grains[side] / this.divisors[side], 0);
    const [before, after] = values;
    return { before, after, isSure: Math.abs(after - before) > this.graph.sureness * Math.sqrt(variance) + 1e-9 * before };
  }

  colour(frame) {
    const { before, after, isSure } = this.changeOf(frame);
    if (!isSure) return 'hsl(0 0% 85%)';
    return `hsl(${after > before ? 0 : 215} 90% ${90 - 25 * Math.abs(after - before) / Math.max(before, after)}%)`;
  }

  describe(frame = this.focus) {
    const change = this.changeOf(frame);
    const doubt = !change.isSure && this.graph.grains[1] ? ', within the sampling error' : '';
    this.pointed.replaceChildren(
      `${titleOf(frame.item)}: ${this.show(change.before)} → ${this.show(change.after)} (${showGrowth(change)}${doubt})`);
  }
}

function changeColumns(figure, changeOf, show) {
  return [
    { title: 'Change', value: (row) => changeOf(row).after - changeOf(row).before,
      show: (more) => `${more < 0 ? '−' : '+'}${show(Math.abs(more))}` },
    { title: `Base ${figure}`, show, value: (row) => changeOf(row).before },
    { title: `New ${figure}`, show, value: (row) => changeOf(row).after },
  ];
}

function showChanges(comparison, graph) {
  const [key] = comparison.figures;
  const show = formatOfFigure(key);
  const failure = (row) => (row.fails ? element('b', { className: 'fails' }, ' fails') : '');
  const tree = new Tree({ functions: graph.functions.map((name) => ({ name, file: '' })), tree: graph.tree });
  const flame = new DifferenceFlame(tree, show, graph, [comparison.base.divisor, comparison.new.divisor]);
  const table = new Table('changes', [...changeColumns(key.replace(/_ns$/, '').replaceAll('_', ' '), (row) => row[key], show),
    { title: 'Name', value: (row) => row.name,
      cell: (row) => [element('span', { className: 'name' }, row.name), ' ', faint(showGrowth(row[key])), failure(row)] }]);
  const verdict = comparison.failed ? 'Failed: something grew' : 'Passed: nothing grew';
  const rows = comparison.rows.filter((row) => row[key].before !== row[key].after);
  const say = (condition, text) => (condition ? element('p', { className: 'faint' }, text) : '');

  document.body.append(element('main', {},
    'failed' in comparison
      ? element('h2', { id: 'verdict', className: comparison.failed ? 'fails' : '' }, `${verdict} by more than ${comparison.fail_over}%`) : '',
    say(comparison.per, `Figures are for each call of ${comparison.per}.`),
    element('div', { id: 'totals' }, ...comparison.totals.map((total) => element('p', {},
      `${total.name}: ${formatOfFigure('')(total.before)} → ${formatOfFigure('')(total.after)} `, faint(showGrowth(total)), failure(total)))),
    element('div', { className: 'controls' },
      chooser('side', 'Width', () => [['', 'Width: new'], ['base', 'Width: base']]), searchBox(),
      element('button', { id: 'reset', onclick: () => view.set({ zoom: '' }) }, 'Zoom out')),
    flame.node, flame.pointed,
    say(true, 'Red frames grew with their callees, blue ones shrank, and grey ones did neither. What has gone is seen at the width of the base.'),
    say(graph.folded, 'What is too small to see is folded into (small functions) or (small stacks).'),
    table.node,
    say(comparison.changed > comparison.rows.length, `The page has ${showCount(comparison.rows.length)} of ${showCount(comparison.changed)} changed rows; JSON has them all.`),
    say(comparison.within_error, `${plural(comparison.within_error, 'row', 'rows')} changed by less than the sampling error.`)));
  view.watch(['side'], () => {
    tree.weigh(flame.owns[view.get('side') ? 0 : 1]);
    flame.reset(false);
  });
  view.watch(['side', 'search'], () => {
    tree.search(sought());
    table.fill(rows.filter((row) => row.name.toLowerCase().includes(sought())));
  });
  view.watch(['side', 'zoom'], () => flame.zoom(view.get('zoom')));
  view.watch(['search'], () => flame.draw());
}
