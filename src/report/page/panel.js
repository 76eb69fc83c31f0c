// The chosen function: its source, its callers and its callees.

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
    this.node.addEventListener('keydown', (event) => event.key === 'Escape' && this.close());
  }

  // A button that fills the panel. The keyboard goes there with it, and comes back at the close.
  // CHOICE gives the function, and perhaps a line to mark.
  opener(choice, ...content) {
    const button = element('button', { className: 'name' }, ...content);
    button.onclick = () => {
      const [item, line] = choice();
      if (!this.node.contains(button)) this.origin = button;
      view.set({ function: item.index, line: line ?? '' });
      this.node.focus();
    };
    return button;
  }

  functionLink(item) {
    return this.opener(() => [item], item.label);
  }

  lineLink(place) {
    return this.opener(() => [this.tree.functionAt(place), place.line], ...sampledPlace(place));
  }

  close() {
    view.set({ function: '', line: '' });
    this.origin?.focus();
  }

  // A caller in C has no line, and is shown with the one that called it.
  neighbour({ item, place }) {
    if (!item) return [faint('(top level)')];
    if (!place) return [this.functionLink(item), ' ', shortPlace(item)];
    if (!hasSource(item)) return [this.functionLink(item), faint(' from '), this.lineLink(place)];
    return [this.opener(() => [item, place.line], item.label), ' ', ...sampledPlace(place)];
  }

  // With nothing chosen, a profile shows its hottest line.
  draw() {
    const { tree } = this;
    const chosen = tree.functions.find((item) => `${item.index}` === view.get('function'));
    const hottest = heaviest(tree.lines.filter((place) => place.self), (place) => place.self);
    const item = chosen ?? (hottest && tree.functionAt(hottest));
    this.node.classList.toggle('open', chosen !== undefined);
    if (!item) {
      this.node.replaceChildren(element('p', {}, faint('Choose a name to see its callers and callees.')));
      return;
    }
    const sides = tree.neighboursOf(item);
    for (const [id, table] of Object.entries(this.tables)) {
      table.fill([...sides[id].values()].filter((row) => row.weight || tree.arrays.calls), 'None.');
    }
    const close = element('button', { id: 'close', hidden: !chosen, onclick: () => this.close() }, 'Close');
    this.node.replaceChildren(element('div', { id: 'chosen' }, close, element('h3', {}, item.label), shortPlace(item)),
      annotatedSource(tree, item, chosen ? view.get('line') : `${hottest.line}`),
      this.tables.callers.node, this.tables.callees.node);
    this.revealLine();
  }

  // Only the panel scrolls, and not the page.
  revealLine() {
    this.node.scrollTop = 0;
    const line = this.node.querySelector('[aria-current]')?.getBoundingClientRect();
    const { top, height } = this.node.getBoundingClientRect();
    if (line && line.bottom > top + height) this.node.scrollTop = line.top - top - height / 2;
  }
}
