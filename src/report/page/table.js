// A column has a title and a value to sort by, and either `show` for a number or `cell` for the rest.
// The order is in the view, as a column's number from 1. A minus sign reverses it.
class Table {
  constructor(id, columns, step = 100) {
    this.key = `sort-${id}`;
    this.columns = columns;
    this.step = step;
    this.rows = [];
    this.body = element('tbody');
    this.heads = columns.map((column, index) => element('th', { className: column.show ? 'number' : '' },
      element('button', { onclick: () => view.set({ [this.key]: this.order === index + 1 ? -index - 1 : index + 1 }) },
        column.title)));
    this.more = element('button', { onclick: () => this.extend() });
    this.empty = faint('');
    this.node = element('div', { id },
      element('table', {}, element('thead', {}, element('tr', {}, ...this.heads)), this.body),
      element('p', {}, this.more, this.empty));
    view.watch([this.key], () => this.sort());
  }

  // WHEN_EMPTY is what to say if there are no rows.
  fill(rows, whenEmpty = sought() ? 'Nothing matches.' : 'None.') {
    this.rows = rows;
    this.empty.textContent = rows.length ? '' : whenEmpty;
    this.sort();
  }

  sort() {
    const asked = Number(view.get(this.key));
    this.order = this.columns[Math.abs(asked) - 1] ? asked : 1;
    const index = Math.abs(this.order) - 1;
    const { value, show } = this.columns[index];
    const sign = Math.sign(this.order) * (show ? -1 : 1);
    this.sorted = [...this.rows].sort((a, b) => sign * (Number(value(a) > value(b)) - Number(value(a) < value(b))));
    this.heads.forEach((head) => head.removeAttribute('aria-sort'));
    this.heads[index].setAttribute('aria-sort', sign < 0 ? 'descending' : 'ascending');
    this.body.replaceChildren();
    this.extend();
  }

  extend() {
    const shown = this.body.children.length;
    for (const row of this.sorted.slice(shown, shown + this.step)) {
      this.body.append(element('tr', {}, ...this.columns.map(({ value, show, cell }) => (show
        ? element('td', { className: 'number' }, show(value(row)))
        : element('td', {}, ...cell(row))))));
    }
    const left = this.sorted.length - this.body.children.length;
    this.more.hidden = left === 0;
    this.more.textContent = `Show more (${showCount(left)} left)`;
  }
}
