// The call tree, and the sums that the page takes from it. It may be very deep, so nothing recurses.
// Paths are numbered as in the recording, and one more, the root, holds the outermost ones.

function labelOf(item) {
  if (!item.package) return item.name;
  const separator = item.singleton ? '.' : '#';
  return item.package + (item.language === 'perl' ? '::' : separator) + item.name;
}

class Tree {
  constructor({ functions, tree, texts = [], listing = [] }) {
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
    this.items.forEach((item, path) => {
      const place = item.file && !item.native ? this.lineAt(item.file, this.arrays.line[path]) : undefined;
      if (place) place.item ??= item;
      this.places.push(place ?? this.places[this.parent[path]]);
    });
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

  // The values of a metric, of the paths that have LABELS: pairs of a label's name and its text.
  values({ name, parts }, labels) {
    const arrays = (parts.length ? parts : [name]).map((key) => this.arrays[key]);
    const wanted = (path) => labels.every(([key, text]) => this.texts[this.arrays[key][path]] === text);
    return Float64Array.from(this.parent,
      (_, path) => (wanted(path) ? arrays.reduce((sum, array) => sum + array[path], 0) : 0));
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

  // Marks what holds TEXT, and returns the weight under it, of which nested matches count once.
  search(text) {
    const holds = (...words) => text !== '' && words.join(' ').toLowerCase().includes(text);
    const inside = new Uint8Array(this.root + 1);
    let weight = 0;
    for (const item of this.functions) item.named = item.matches = holds(item.label, showPlace(item));
    for (const place of this.lines) place.matches = holds(showPlace(place), place.code ?? '');
    this.hits = this.items.map((item, path) => {
      const hit = item.named || (this.places?.[path]?.matches && this.places[path].file === item.file && !item.native);
      item.matches ||= hit;
      inside[path] = hit || inside[this.parent[path]];
      if (inside[path]) weight += this.own[path];
      return hit;
    });
    return weight;
  }

  // Each caller and callee has all that was used under its calls, once however deep they recurse.
  neighboursOf(chosen) {
    const sides = { callers: new Map(), callees: new Map() };
    const open = [];
    const add = (side, item, line, path) => {
      const row = entryOf(side, `${item?.index}:${line}`, () => ({ item, line, calls: 0, weight: 0 }));
      row.calls += this.arrays.calls?.[path] ?? 0;
      if (open[path]?.has(row)) return;
      row.weight += this.total[path];
      open[path] = new Set(open[path]).add(row);
    };
    this.parent.forEach((parent, path) => {
      open.push(open[parent]);
      // Nothing calls a row that stands for no function, such as (top level).
      if (this.items[path] === chosen && (chosen.language || parent !== this.root)) {
        add(sides.callers, this.items[parent], this.arrays.line?.[parent], path);
      }
      if (this.items[parent] === chosen) add(sides.callees, this.items[path], undefined, path);
    });
    return sides;
  }
}

// A box of the flame graph: one function under one chain of callers, or if inverted of callees.
// Inverting a whole tree would take too much memory, so children are found only when they are drawn.
class Frame {
  constructor(tree, inverted, parent, item) {
    this.tree = tree;
    this.inverted = inverted;
    this.parent = parent;
    this.item = item;
    this.paths = new Map(parent ? [] : [[tree.root, tree.whole]]);
    this.weight = parent ? 0 : tree.whole;
  }

  get children() {
    if (this.found) return this.found;
    const { tree } = this;
    const frames = new Map();
    const add = (path, weight) => {
      if (!weight || path === tree.root) return;
      const frame = entryOf(frames, tree.items[path], () => new Frame(tree, this.inverted, this, tree.items[path]));
      frame.paths.set(path, (frame.paths.get(path) ?? 0) + weight);
      frame.weight += weight;
    };
    for (const [path, weight] of this.paths) {
      if (!this.inverted) tree.children.get(path)?.forEach((child) => add(child, tree.total[child]));
      else if (this.parent) add(tree.parent[path], weight);
      else tree.own.forEach((own, leaf) => add(leaf, own));
    }
    this.found = [...frames.values()].sort((a, b) => b.weight - a.weight);
    return this.found;
  }

  get matches() {
    return [...this.paths.keys()].some((path) => this.tree.hits[path]);
  }

  // The numbers of the functions that lead to it, which name it whatever the weights are.
  get address() {
    const indexes = [];
    for (let { item, parent } = this; parent; { item, parent } = parent) indexes.push(item.index);
    return indexes.reverse().join('.');
  }

  // The frame at ADDRESS under this one, or the nearest on the way there.
  find(address) {
    let [frame] = [this];
    for (const index of address.split('.')) {
      const child = frame.children.find(({ item }) => `${item.index}` === index);
      if (!child) break;
      frame = child;
    }
    return frame;
  }
}
