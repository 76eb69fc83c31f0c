// The flame graph, outermost calls on top. It is a canvas, and skips what is narrower than a pixel,
// so its cost does not grow with the tree. The tree may be very deep, so nothing recurses.

const ROW_HEIGHT = 18;
const MAX_ROWS = 200;
const CALLERS_SHOWN = 8;

function colourOf(item) {
  let hash = 0;
  for (const character of item.package) hash = (hash * 31 + character.codePointAt(0)) % 9973;
  if (!item.language) return 'hsl(0 0% 80%)';
  return `hsl(${(item.native ? 175 : 12) + hash % 40} ${item.native ? 45 : 85}% ${68 + item.name.length % 8}%)`;
}

class Flame {
  // Paths are numbered as in the recording, and one more, the root, holds the outermost ones.
  constructor(functions, tree, onSelect) {
    this.root = tree.parent.length;
    this.functions = functions;
    this.functionOf = tree.function;
    this.parent = tree.parent.map((parent) => (parent < 0 ? this.root : parent));
    this.children = new Map();
    this.parent.forEach((parent, path) => {
      if (!this.children.has(parent)) this.children.set(parent, []);
      this.children.get(parent).push(path);
    });
    this.focus = this.root;
    this.boxes = [];
    this.canvas = element('canvas', { role: 'img', ariaLabel: 'Flame graph; the table has the same figures' });
    this.pointed = element('p', { id: 'pointed', className: 'name' });
    this.canvas.onmousemove = (event) => this.describe(this.pathAt(event));
    this.canvas.onclick = (event) => {
      const path = this.pathAt(event);
      if (path === undefined) return;
      this.zoom(path);
      if (path !== this.root) onSelect(this.item(path));
    };
    new ResizeObserver(() => this.canvas.clientWidth !== this.width && this.draw()).observe(this.canvas);
  }

  item(path) {
    return this.functions[this.functionOf[path]];
  }

  label(path) {
    return path === this.root ? 'all' : this.item(path).label;
  }

  weigh(own, show) {
    this.show = show;
    this.own = own;
    this.total = new Float64Array(this.root + 1);
    this.total.set(own);
    for (let path = this.root - 1; path >= 0; path--) this.total[this.parent[path]] += this.total[path];
    for (const paths of this.children.values()) paths.sort((a, b) => this.total[b] - this.total[a]);
    this.zoom(this.total[this.focus] ? this.focus : this.root);
  }

  zoom(path) {
    this.focus = path;
    this.draw();
    this.describe(path);
  }

  // The weight under the matching functions, of which nested ones count once.
  matchedWeight() {
    const inside = new Uint8Array(this.root + 1);
    let weight = 0;
    this.parent.forEach((parent, path) => {
      inside[path] = inside[parent] || this.item(path).matches;
      if (inside[path]) weight += this.own[path];
    });
    return weight;
  }

  layOut() {
    const line = [this.focus];
    while (line[0] !== this.root && line.length <= CALLERS_SHOWN) line.unshift(this.parent[line[0]]);
    this.boxes = line.map((path, row) => ({ path, row, x: 0, width: this.width }));
    const scale = this.width / this.total[this.focus];
    for (let next = line.length - 1; next < this.boxes.length; next++) {
      const box = this.boxes[next];
      let { x } = box;
      for (const path of box.row + 1 < MAX_ROWS ? this.children.get(box.path) ?? [] : []) {
        const width = this.total[path] * scale;
        if (!(width >= 0.5)) break;
        this.boxes.push({ path, row: box.row + 1, x, width });
        x += width;
      }
    }
  }

  draw() {
    this.width = this.canvas.clientWidth;
    this.layOut();
    const height = (this.boxes.at(-1).row + 1) * ROW_HEIGHT;
    this.canvas.style.height = `${height}px`;
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    const pen = this.canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '12px ui-monospace, monospace';
    const letter = pen.measureText('m').width;
    for (const { path, row, x, width } of this.boxes) {
      const item = this.item(path);
      pen.fillStyle = item?.matches ? '#e879f9' : (item ? item.colour ??= colourOf(item) : '#ccc');
      pen.fillRect(x, row * ROW_HEIGHT, Math.max(width - 1, 0.5), ROW_HEIGHT - 1);
      const room = Math.floor((width - 6) / letter);
      const label = this.label(path);
      if (room < 3) continue;
      pen.fillStyle = '#111';
      pen.fillText(label.length > room ? `…${label.slice(1 - room)}` : label, x + 3, row * ROW_HEIGHT + 13, width - 6);
    }
  }

  pathAt(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    const row = Math.floor((event.clientY - top) / ROW_HEIGHT);
    const x = event.clientX - left;
    return this.boxes.find((box) => box.row === row && x >= box.x && x < box.x + box.width)?.path;
  }

  describe(path = this.focus) {
    const weight = `${this.show(this.total[path])} (${showShare(this.total[path], this.total[this.root])})`;
    this.pointed.replaceChildren(`${this.label(path)}: ${weight} `,
      faint(path === this.root ? '' : showPlace(this.item(path))));
  }
}
