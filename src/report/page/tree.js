// The call tree, and the sums that the page takes from it. It may be very deep, so nothing recurses.
// Paths are numbered as in the recording, and one more, the root, holds the outermost ones.

function labelOf(item) {
  if (!item.package) return item.name;
  const separator = item.singleton ? '.' : '#';
  return item.package + (item.language === 'perl' ? '::' : separator) + item.name;
}

// Anonymous subs differ only in their places.
function titleOf(item) {
  if (!item) return 'all';
  return item.name === '__ANON__' ? `${item.label}[${showPlace(item).split('/').at(-1)}]` : item.label;
}

const hasSource = (item) => item.file !== '' && !item.native && !item.file.startsWith('<internal:');

class Tree {
  constructor({ functions, tree, texts = [] }, listing = []) {
    this.functions = functions;
    this.arrays = tree;
    this.texts = texts;
    this.root = tree.parent.length;
    this.parent = tree.parent.map((parent) => (parent < 0 ? this.root : parent));
    this.items = tree.function.map((index) => functions[index]);
    this.children = new Map();
    this.parent.forEach((parent, path) => entryOf(this.children, parent, () => []).push(path));
    functions.forEach((item, index) => Object.assign(item, { index, label: labelOf(item) }));
    this.outermost = this.findOutermost(this.items);
    this.files = new Map();
    this.lines = [];
    if (tree.line) this.findLines(listing);
    this.own = new Float64Array(0);
    this.total = new Float64Array(0);
    this.hits = [];
  }

  lineAt(file, line) {
    return entryOf(entryOf(this.files, file, () => new Map()), line, () => {
      this.lines.push({ file, line, self: 0, total: 0 });
      return this.lines.at(-1);
    });
  }

  // What a function without source uses, such as one in C, is on the line that called it.
  findLines(listing) {
    this.places = [];
    this.items.forEach((item, path) => this.places.push(
      hasSource(item) ? this.lineAt(item.file, this.arrays.line[path]) : this.places[this.parent[path]],
    ));
    this.outermostLine = this.findOutermost(this.places);
    for (const { file, line, code } of listing) this.lineAt(file, line).code = code;
  }

  // For each path, whether none of its callers has the same row in ROWS.
  findOutermost(rows) {
    const outermost = new Uint8Array(this.root);
    const open = new Set();
    const work = [...this.children.get(this.root) ?? []];
    while (work.length) {
      const path = work.pop();
      if (path < 0) {
        open.delete(rows[~path]);
        continue;
      }
      if (!open.has(rows[path])) {
        outermost[path] = 1;
        open.add(rows[path]);
        work.push(~path);
      }
      for (const child of this.children.get(path) ?? []) work.push(child);
    }
    return outermost;
  }

  // Whether a path has LABELS, which are pairs of a label's name and its text.
  has(path, labels) {
    return labels.every(([key, text]) => this.texts[this.arrays[key][path]] === text);
  }

  // The values of a metric, with 0 for a path that lacks LABELS.
  values({ name, parts }, labels) {
    const arrays = (parts.length ? parts : [name]).map((key) => this.arrays[key]);
    return Float64Array.from(this.parent,
      (_, path) => (this.has(path, labels) ? arrays.reduce((sum, array) => sum + array[path], 0) : 0));
  }

  // The texts that the label KEY has among the paths with LABELS, each with its sum of VALUES.
  tally(key, labels, values = []) {
    const sums = new Map();
    this.arrays[key]?.forEach((index, path) => {
      const text = this.texts[index];
      if (index >= 0 && this.has(path, labels)) sums.set(text, (sums.get(text) ?? 0) + (values[path] ?? 0));
    });
    return sums;
  }

  // Gives every path, function and line its own weight, and its total with all that it calls.
  weigh(own) {
    this.own = own;
    this.total = new Float64Array(this.root + 1);
    this.total.set(own);
    for (let path = this.root - 1; path >= 0; path--) this.total[this.parent[path]] += this.total[path];
    this.whole = this.total[this.root];
    for (const row of [...this.functions, ...this.lines]) Object.assign(row, { self: 0, total: 0 });
    const addUp = (rows, outermost) => rows.forEach((row, path) => {
      if (!row) return;
      row.self += own[path];
      if (outermost[path]) row.total += this.total[path];
    });
    addUp(this.items, this.outermost);
    if (this.places) addUp(this.places, this.outermostLine);
  }

  // The function that used most at a line, which several may share.
  functionAt(place) {
    const paths = [...this.items.keys()].filter((path) => this.places[path] === place && hasSource(this.items[path]));
    return this.items[heaviest(paths, (path) => this.total[path])];
  }

  // Marks what holds TEXT, and returns the weight under it, of which nested matches count once.
  search(text) {
    const holds = (...words) => text !== '' && words.join(' ').toLowerCase().includes(text);
    const inside = new Uint8Array(this.root + 1);
    let weight = 0;
    for (const item of this.functions) item.named = item.matches = holds(item.label, showPlace(item), titleOf(item));
    for (const place of this.lines) place.named = place.matches = holds(showPlace(place), place.code ?? '');
    this.hits = this.items.map((item, path) => {
      const place = hasSource(item) ? this.places?.[path] : undefined;
      const hit = item.named || Boolean(place?.named);
      if (place) place.matches ||= hit;
      item.matches ||= hit;
      inside[path] = hit || inside[this.parent[path]];
      if (inside[path]) weight += this.own[path];
      return hit;
    });
    return weight;
  }

  // The address of the frame that holds the heaviest match, in a graph that is not inverted.
  addressOfMatch() {
    const indexes = [];
    let path = heaviest([...this.hits.keys()].filter((hit) => this.hits[hit]), (hit) => this.total[hit]) ?? this.root;
    for (; path !== this.root; path = this.parent[path]) indexes.push(this.items[path].index);
    return indexes.reverse().join('.');
  }

  // Each caller and callee has all that was used under its calls, once however deep they recurse.
  neighboursOf(chosen) {
    const sides = { callers: new Map(), callees: new Map() };
    const open = [];
    const add = (side, item, place, path) => {
      const key = `${item?.index} ${place && showPlace(place)}`;
      const row = entryOf(side, key, () => ({ item, place, calls: 0, weight: 0 }));
      row.calls += this.arrays.calls?.[path] ?? 0;
      if (open[path]?.has(row)) return;
      row.weight += this.total[path];
      open[path] = new Set(open[path]).add(row);
    };
    this.parent.forEach((parent, path) => {
      open.push(open[parent]);
      // Nothing calls a row that stands for no function, such as (top level).
      if (this.items[path] === chosen && (chosen.language || parent !== this.root)) {
        add(sides.callers, this.items[parent], this.places?.[parent], path);
      }
      if (this.items[parent] === chosen) add(sides.callees, this.items[path], undefined, path);
    });
    return sides;
  }
}
