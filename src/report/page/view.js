// All that the reader has chosen is in the URL, so that Back, reloading and links keep it. A control
// only changes the URL, and the page is drawn from that.

const view = {
  watchers: [],
  choices: new URLSearchParams(location.hash.slice(1)),
  lastKeys: '',

  get(key) {
    return this.choices.get(key) ?? '';
  },

  // Calls DRAW now, and whenever one of KEYS has changed. Watchers run in the order of their making.
  watch(keys, draw) {
    let seen;
    const watcher = () => {
      const now = JSON.stringify(keys.map((key) => this.get(key)));
      if (now !== seen) draw();
      seen = now;
    };
    this.watchers.push(watcher);
    watcher();
  },

  // The same, for a BUILD that makes watchers of its own: each call drops those of the one before.
  rebuild(keys, build) {
    const kept = this.watchers.length + 1;
    this.watch(keys, () => {
      const focused = document.activeElement.id;
      this.watchers.length = kept;
      build();
      document.getElementById(focused)?.focus();
    });
  },

  // A search is one step of the history, and not one for each letter.
  set(changes) {
    const before = this.choices.toString();
    const keys = Object.keys(changes).join();
    for (const [key, value] of Object.entries(changes)) {
      if (value === '') this.choices.delete(key);
      else this.choices.set(key, value);
    }
    if (this.choices.toString() === before) return;
    history[keys === 'search' && this.lastKeys === keys ? 'replaceState' : 'pushState'](null, '', `#${this.choices}`);
    this.lastKeys = keys;
    this.watchers.forEach((watcher) => watcher());
  },

  restore() {
    this.choices = new URLSearchParams(location.hash.slice(1));
    this.lastKeys = '';
    this.watchers.forEach((watcher) => watcher());
  },
};

addEventListener('popstate', () => view.restore());

// What is searched for. It may have been copied from the page, where a long path starts with "…".
const sought = () => view.get('search').trim().toLowerCase().replace(/^…/, '');

// Without autocomplete, since a browser would put back what the controls held on an earlier visit.
function control(tag, id, label, properties) {
  return element(tag, { id, ariaLabel: label, autocomplete: 'off', ...properties });
}

function searchBox() {
  const box = control('input', 'search', 'Search', { type: 'search', placeholder: 'Search' });
  box.oninput = () => view.set({ search: box.value });
  view.watch(['search'], () => { box.value = view.get('search'); });
  return box;
}

// OPTIONS gives pairs of a value and a text, anew when one of the keys in FOLLOWS has changed. The
// first pair is the default, and its value is ''.
function chooser(id, label, options, follows = [], alsoSet = {}) {
  const select = control('select', id, label, { onchange: () => view.set({ [id]: select.value, ...alsoSet }) });
  view.watch(follows, () => select.replaceChildren(...options().map(([value, text]) => new Option(text, value))));
  view.watch([id, ...follows], () => {
    select.selectedIndex = Math.max([...select.options].findIndex(({ value }) => value === view.get(id)), 0);
  });
  return select;
}

function toggle(id, label, alsoSet = {}) {
  const box = control('input', id, label, { type: 'checkbox' });
  box.onchange = () => view.set({ [id]: box.checked ? 'yes' : '', ...alsoSet });
  view.watch([id], () => { box.checked = view.get(id) !== ''; });
  return element('label', {}, box, ` ${label}`);
}
