// The page for a call tree: calls, faults or a profile. METRICS are rows of the tracer's own table.

const WEIGHING = ['weight', ...LABEL_KEYS];

// A metric that is the sum of its parts has no column but its total.
function countedColumns(metrics) {
  const column = (word, key, metric) => (
    { title: word[0].toUpperCase() + word.slice(1), show: formatOf(metric), value: (item) => item[key] });
  return metrics.flatMap((metric) => [...metric.parts.length ? [] : [column(metric.word, metric.name, metric)],
    ...metric.total ? [column('total', metric.total, metric)] : []]);
}

class CallsPage {
  // SWITCHES are controls to show beside its own.
  constructor(tree, metrics, duration, switches) {
    this.tree = tree;
    this.sampled = tree.places !== undefined;
    this.metrics = [...metrics].sort((a, b) => b.leads - a.leads);
    this.weights = this.metrics.filter((metric) => metric.clock || !this.metrics[0].clock);
    const show = (value) => formatOf(this.weight)(value);
    const withShare = (value) => element('span', {}, showShare(value, tree.whole), ' ', faint(show(value)));
    const shares = [{ title: 'Self', show: withShare, value: (row) => row.self }, { title: 'Total', show: withShare, value: (row) => row.total }];
    this.flame = new Flame(tree, show);
    this.panel = new Panel(tree, this.sampled ? withShare : show);
    this.functions = new Table('functions', [...this.sampled ? shares : countedColumns(metrics),
      { title: 'Name', value: (item) => item.label, cell: (item) => [this.panel.functionLink(item), ' ', shortPlace(item)] }]);
    this.lines = new Table('lines', [...shares, { title: 'Line', value: showPlace,
      cell: (place) => [this.panel.lineLink(place), place.code ? element('code', {}, place.code.trim()) : ''] }], 10);
    this.summary = element('div', { id: 'summary' });
    this.matched = element('span', { id: 'matched', role: 'status' });
    this.duration = duration;
    this.nodes = [this.summary, this.controls(switches), this.flame.node, this.flame.pointed, this.hint(), this.tables()];
  }

  get weight() {
    return this.weights.find((metric) => metric.weight === view.get('weight')) ?? this.weights[0];
  }

  controls(switches) {
    const title = this.metrics[0].clock ? 'Clock' : 'Width';
    const weights = () => this.weights.map((metric, index) => [index ? metric.weight : '', `${title}: ${nameOf(metric)}`]);
    const search = searchBox();
    search.addEventListener('keydown', (event) => event.key === 'Enter' && this.zoomToMatch());
    return element('div', { className: 'controls' }, chooser('weight', title, weights),
      ...labelChoosers(this.tree, () => this.weight), ...switches, toggle('inverted', 'Inverted', { zoom: '' }), search,
      element('button', { id: 'reset', onclick: () => view.set({ zoom: '' }) }, 'Zoom out'), this.matched);
  }

  hint() {
    return element('p', { className: 'faint hint' }, 'Click a frame to zoom in, or use the arrow keys, Enter and Escape. ',
      'Blue-green frames are XS or C', this.tree.functions.some((item) => item.library) ? ', and pale ones are libraries.' : '.');
  }

  tables() {
    const lines = this.sampled ? [element('h2', {}, 'Lines'), this.lines.node, element('h2', {}, 'Functions')] : [];
    return element('div', { className: 'beside' }, this.panel.node, element('div', {}, ...lines, this.functions.node));
  }

  // The nodes must be in the document by now, since the graph takes its width from there.
  followView() {
    const graph = [...WEIGHING, 'inverted'];
    view.watch(WEIGHING, () => this.weigh());
    view.watch([...WEIGHING, 'search'], () => this.filter());
    view.watch(graph, () => this.flame.reset(view.get('inverted') !== ''));
    view.watch([...graph, 'zoom'], () => this.flame.zoom(view.get('zoom')));
    view.watch(['search'], () => {
      this.flame.draw();
      this.flame.revealMatch();
    });
    view.watch([...graph, 'zoom', 'search'], () => { this.matched.textContent = this.status(); });
    view.watch([...WEIGHING, 'function', 'line'], () => this.panel.draw());
  }

  weigh() {
    this.tree.weigh(this.tree.values(this.weight, chosenLabels(this.tree)));
    this.summary.replaceChildren(...summary(this.tree, this.metrics, this.duration));
  }

  filter() {
    const wanted = (row) => (row.matches || !sought()) && (row.total || !this.sampled);
    this.underMatches = this.tree.search(sought());
    this.functions.fill(this.tree.functions.filter(wanted));
    this.lines.fill(this.tree.lines.filter(wanted));
  }

  status() {
    if (!this.tree.whole) return `There is no ${this.sampled ? `${nameOf(this.weight)} here` : 'figure to draw'}.`;
    if (!sought()) return '';
    if (!this.functions.rows.length) return 'Nothing matches.';
    const undrawn = this.underMatches && !this.flame.widestMatch();
    return `${showShare(this.underMatches, this.tree.whole)} matched${undrawn ? '; Enter zooms to it' : ''}`;
  }

  zoomToMatch() {
    if (!this.underMatches) return;
    view.set({ inverted: '', zoom: this.tree.addressOfMatch() });
    this.flame.reveal(this.flame.focus);
  }
}

// APPLICATION, if there is one, is the same profile with its libraries charged to their callers.
function showCalls(recording, metrics, application) {
  const main = document.body.appendChild(element('main'));
  const ownFiles = new Set(application?.functions.filter(hasSource).map((item) => item.file));
  for (const item of recording.functions) item.library = ownFiles.size > 0 && !ownFiles.has(item.file);
  // The two number their functions differently.
  const switches = ownFiles.size ? [toggle('app', 'Application alone', { zoom: '', function: '', line: '' })] : [];
  view.rebuild(['app'], () => {
    const tree = new Tree(ownFiles.size && view.get('app') ? application : recording, recording.listing);
    const page = new CallsPage(tree, metrics, recording.duration_ns, switches);
    main.replaceChildren(...page.nodes);
    page.followView();
  });
}
