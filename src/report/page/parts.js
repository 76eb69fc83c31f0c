// What both kinds of page are made of. Names reach the page only as text nodes.
'use strict';

const PAGE_ROWS = 100;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const counter = new Intl.NumberFormat('en');
const showCount = (count) => counter.format(count);
const showShare = (part, whole) => `${(whole ? 100 * part / whole : 0).toFixed(2)}%`;
const showPlace = (item) => (item.line ? `${item.file}:${item.line}` : item.file);
const faint = (text) => element('span', { className: 'faint' }, text);

// For a table: the end of a long path, with all of it in the tooltip.
function shortPlace(item) {
  const parts = showPlace(item).split('/');
  const text = parts.length > 4 ? `…/${parts.slice(-3).join('/')}` : parts.join('/');
  return element('span', { className: 'faint', title: showPlace(item) }, text);
}

function showTime(ns) {
  if (ns >= 1e9) return `${(ns / 1e9).toFixed(2)} s`;
  return ns >= 1e6 ? `${(ns / 1e6).toFixed(2)} ms` : `${(ns / 1e3).toFixed(1)} µs`;
}

function figures(pairs) {
  return element('div', { className: 'figures' },
    ...pairs.map(([name, value]) => element('div', {}, element('b', {}, value), name)));
}

function searchBox(onSearch) {
  const box = element('input', { id: 'search', type: 'search', placeholder: 'Search', ariaLabel: 'Search' });
  box.oninput = () => onSearch(box.value.toLowerCase());
  return box;
}

// A column has a title and a value to sort by, and either `show` for a number or `cell` for the rest.
class Table {
  constructor(id, columns, rows, sortBy) {
    this.columns = columns;
    this.rows = rows;
    this.body = element('tbody');
    this.heads = columns.map((column, index) => element('th', { className: column.show ? 'number' : '' },
      element('button', { onclick: () => this.sort(index) }, column.title)));
    this.more = element('button', { onclick: () => this.extend() });
    this.node = element('div', { id },
      element('table', {}, element('thead', {}, element('tr', {}, ...this.heads)), this.body),
      element('p', {}, this.more));
    this.wanted = () => true;
    this.sort(sortBy);
  }

  sort(index) {
    const { value, show } = this.columns[index];
    this.descending = index === this.sortedBy ? !this.descending : Boolean(show);
    this.sortedBy = index;
    const sign = this.descending ? -1 : 1;
    this.rows.sort((a, b) => sign * (Number(value(a) > value(b)) - Number(value(a) < value(b))));
    this.heads.forEach((head) => head.removeAttribute('aria-sort'));
    this.heads[index].setAttribute('aria-sort', this.descending ? 'descending' : 'ascending');
    this.filter(this.wanted);
  }

  filter(wanted) {
    this.wanted = wanted;
    this.matching = this.rows.filter(wanted);
    this.body.replaceChildren();
    this.extend();
  }

  extend() {
    const shown = this.body.children.length;
    for (const row of this.matching.slice(shown, shown + PAGE_ROWS)) {
      this.body.append(element('tr', {}, ...this.columns.map(({ value, show, cell }) => (show
        ? element('td', { className: 'number' }, show(value(row)))
        : element('td', {}, ...cell(row))))));
    }
    const left = this.matching.length - this.body.children.length;
    this.more.hidden = left === 0;
    this.more.textContent = `Show more (${showCount(left)} left)`;
  }
}
