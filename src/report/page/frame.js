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
}

// The frame at ADDRESS under ROOT, or the nearest on the way there.
function frameAtAddress(root, address) {
  let frame = root;
  for (const index of address.split('.')) {
    const child = frame.children.find(({ item }) => `${item.index}` === index);
    if (!child) break;
    frame = child;
  }
  return frame;
}
