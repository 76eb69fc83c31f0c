// The chosen function: its source with each line's share, its callers and its callees.

const CONTEXT_LINES = 4;

class Panel {
  // SHOW formats a weight.
  constructor(tree, show) {
    this.tree = tree;
    const table = (id, title) => new Table(id, [
      { title: 'Total', show, value: (row) => row.weight },
      ...tree.arrays.calls ? [{ title: 'Calls', show: showCount, value: (row) => row.calls }] : [],
      { title, value: (row) => row.item?.label ?? '', cell: (row) => this.neighbour(row) },
    ], 20);
    this.tables = { callers: table('callers', 'Caller'), callees: table('callees', 'Callee') };
    this.node = element('section', { id: 'neighbours', tabIndex: -1, ariaLabel: 'The chosen function' });
    this.node.onkeydown = (event) => event.key === 'Escape' && this.close();
  }

  // A button that opens a function. The keyboard goes there with it, and comes back at the close.
  link(item, ...content) {
    const button = element('button', { className: 'name' }, ...content.length ? content : [item.label]);
    button.onclick = () => {
      if (!this.node.contains(button)) this.opener = button;
      view.set({ function: item.index });
      this.node.focus();
    };
    return button;
  }

  close() {
    view.set({ function: '' });
    this.opener?.focus({ preventScroll: true });
  }

  neighbour({ item, line }) {
    if (!item) return [faint('(top level)')];
    if (line !== undefined) return [this.link(item), ' ', shortPlace({ file: item.file, line })];
    return item.name === '__ANON__' ? [this.link(item), ' ', shortPlace(item)] : [this.link(item)];
  }

  // The lines at which the function was seen, among those around them that the recording has.
  source(chosen) {
    const { tree } = this;
    const file = chosen.native ? undefined : tree.files.get(chosen.file);
    const numbers = new Set();
    tree.items.forEach((item, path) => {
      if (!file || item !== chosen || !tree.total[path]) return;
      const line = tree.arrays.line[path];
      numbers.add(line);
      for (let near = line - CONTEXT_LINES; line && near <= line + CONTEXT_LINES; near++) {
        if (file.get(near)?.code !== undefined) numbers.add(near);
      }
    });
    const places = [...numbers].sort((a, b) => a - b).map((line) => file.get(line));
    const most = places.reduce((weight, place) => Math.max(weight, place.total), 0);
    const share = (weight) => element('td', { className: 'number' }, weight ? showShare(weight, tree.whole) : '');
    const row = (place, index) => element('tr', {
      className: index && places[index - 1].line < place.line - 1 ? 'gap' : '',
      style: `--heat: ${place.total / most}`,
    }, share(place.self), share(place.total), element('td', { className: 'number faint' }, place.line || '?'),
    element('td', { className: 'text' }, place.code ?? faint(place.line ? '(not recorded)' : '(no line is known)')));
    const heads = ['Self', 'Total', 'Line', 'Source'].map(
      (title, index) => element('th', { className: index < 3 ? 'number' : '' }, title),
    );
    return places.length ? element('table', { id: 'source' }, element('thead', {}, element('tr', {}, ...heads)),
      element('tbody', {}, ...places.map(row))) : '';
  }

  // With nothing chosen, a profile shows the function of its hottest line.
  draw() {
    const { tree } = this;
    const chosen = tree.functions.find((item) => `${item.index}` === view.get('function'));
    const hottest = tree.lines.reduce((a, b) => (b.self > a.self ? b : a), { self: 0 });
    const item = chosen ?? hottest.item;
    this.node.classList.toggle('open', chosen !== undefined);
    if (!item) {
      this.node.replaceChildren(faint('Choose a name to see its callers and callees.'));
      return;
    }
    const sides = tree.neighboursOf(item);
    for (const [id, table] of Object.entries(this.tables)) {
      table.fill([...sides[id].values()].filter((row) => row.weight || tree.arrays.calls), 'None.');
    }
    this.node.replaceChildren(chosen ? element('button', { id: 'close', onclick: () => this.close() }, 'Close') : '',
      element('h3', {}, item.label), faint(showPlace(item)), this.source(item),
      this.tables.callers.node, this.tables.callees.node);
    this.node.scrollTop = 0;
  }
}
