// The flame graph, outermost calls on top. It is a canvas, and skips what is narrower than a pixel,
// so its cost does not grow with the tree.

const ROW_HEIGHT = 18;
const MAX_ROWS = 200;
const CALLERS_SHOWN = 8;

function colourOf(item) {
  if (!item?.language) return 'hsl(0 0% 80%)';
  let hash = 0;
  for (const character of item.package) hash = (hash * 31 + character.codePointAt(0)) % 9973;
  const lightness = 68 + item.name.length % 8;
  if (item.native) return `hsl(${175 + hash % 40} 45% ${lightness}%)`;
  return `hsl(${12 + hash % 40} ${item.library ? `45% ${lightness + 12}` : `85% ${lightness}`}%)`;
}

class Flame {
  // SHOW formats a weight.
  constructor(tree, show) {
    this.tree = tree;
    this.show = show;
    this.boxes = [];
    this.canvas = element('canvas', { tabIndex: 0, role: 'application',
      ariaLabel: 'Flame graph. Arrow keys choose a frame, Enter zooms in, and Escape zooms out.' });
    this.cut = faint(`The graph draws ${MAX_ROWS} levels at a time. Zoom in for deeper ones.`);
    this.node = element('div', { id: 'graph' }, this.canvas, this.cut);
    this.pointed = element('p', { id: 'pointed', className: 'name', ariaLive: 'polite' });
    this.canvas.onmousemove = (event) => this.describe(this.frameAt(event));
    this.canvas.onmouseleave = () => this.describe(this.cursor);
    // The first click of two has moved the frames, so the second is on another.
    this.canvas.addEventListener('click', (event) => event.detail < 2 && this.choose(this.frameAt(event)));
    this.canvas.onkeydown = (event) => this.press(event);
    this.canvas.onfocus = this.canvas.onblur = () => this.draw();
    new ResizeObserver(() => this.canvas.clientWidth !== this.width && this.draw()).observe(this.canvas);
  }

  // Starts afresh from the tree's weights.
  reset(inverted) {
    this.root = new Frame(this.tree, inverted);
  }

  zoom(address) {
    this.focus = frameAtAddress(this.root, address);
    this.point(this.focus);
    this.node.scrollTop = 0;
  }

  choose(frame) {
    if (!frame) return;
    view.set({ zoom: frame.address, function: frame.item?.index ?? '', line: '' });
    this.reveal(this.focus);
  }

  point(frame) {
    this.cursor = frame;
    this.draw();
    this.describe(frame);
  }

  reveal(frame) {
    const top = this.boxOf(frame).row * ROW_HEIGHT;
    if (top < this.node.scrollTop || top + ROW_HEIGHT > this.node.scrollTop + this.node.clientHeight) {
      this.node.scrollTop = top - this.node.clientHeight / 2;
    }
    this.node.scrollIntoView({ block: 'nearest' });
  }

  widestMatch() {
    return heaviest(this.boxes.filter(({ frame }) => frame.matches), (box) => box.width)?.frame;
  }

  revealMatch() {
    const frame = this.widestMatch();
    if (frame) this.reveal(frame);
  }

  press(event) {
    const here = this.boxOf(this.cursor) ?? this.boxOf(this.focus);
    const row = this.boxes.filter((box) => box.row === here.row);
    const moves = {
      ArrowLeft: row[row.indexOf(here) - 1],
      ArrowRight: row[row.indexOf(here) + 1],
      ArrowUp: this.boxOf(here.frame.parent),
      ArrowDown: this.boxes.find(({ frame }) => frame.parent === here.frame),
    };
    const zooms = { Enter: here.frame, ' ': here.frame, Escape: this.focus.parent, Home: this.root };
    if (event.altKey || event.ctrlKey || event.metaKey || !(event.key in moves || event.key in zooms)) return;
    event.preventDefault();
    this.choose(zooms[event.key]);
    if (moves[event.key]) {
      this.point(moves[event.key].frame);
      this.reveal(this.cursor);
    }
  }

  layOut() {
    const line = [this.focus];
    while (line[0].parent && line.length <= CALLERS_SHOWN) line.unshift(line[0].parent);
    this.boxes = line.map((frame, row) => ({ frame, row, x: 0, width: this.width }));
    const scale = this.width / this.focus.weight;
    for (let next = line.length - 1; next < this.boxes.length; next++) {
      const box = this.boxes[next];
      let { x } = box;
      for (const frame of box.row + 1 < MAX_ROWS ? box.frame.children : []) {
        const width = frame.weight * scale;
        if (!(width >= 0.5)) break;
        this.boxes.push({ frame, row: box.row + 1, x, width });
        x += width;
      }
    }
  }

  draw() {
    this.width = this.canvas.clientWidth;
    this.layOut();
    const height = (this.boxes.at(-1).row + 1) * ROW_HEIGHT;
    this.cut.hidden = height < MAX_ROWS * ROW_HEIGHT;
    this.canvas.style.height = `${height}px`;
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    const pen = this.canvas.getContext('2d');
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '12px ui-monospace, monospace';
    const letter = pen.measureText('m').width;
    const searching = sought() !== '';
    for (const { frame, row, x, width } of this.boxes) {
      pen.fillStyle = searching && frame.matches ? '#e879f9' : this.colour(frame);
      pen.fillRect(x, row * ROW_HEIGHT, Math.max(width - 1, 0.5), ROW_HEIGHT - 1);
      const room = Math.floor((width - 6) / letter);
      if (room < 3) continue;
      const title = titleOf(frame.item);
      pen.fillStyle = '#111';
      pen.fillText(title.length > room ? `…${title.slice(1 - room)}` : title, x + 3, row * ROW_HEIGHT + 13, width - 6);
    }
    const box = this.canvas.matches(':focus-visible') && this.boxOf(this.cursor);
    pen.lineWidth = 2;
    if (box) pen.strokeRect(box.x + 1, box.row * ROW_HEIGHT + 1, Math.max(box.width - 3, 1), ROW_HEIGHT - 3);
  }

  colour(frame) {
    return colourOf(frame.item);
  }

  boxOf(frame) {
    return this.boxes.find((box) => box.frame === frame);
  }

  frameAt(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    const row = Math.floor((event.clientY - top) / ROW_HEIGHT);
    const x = event.clientX - left;
    return this.boxes.find((box) => box.row === row && x >= box.x && x < box.x + box.width)?.frame;
  }

  describe({ item, weight } = this.focus) {
    this.pointed.replaceChildren(`${item?.label ?? 'all'}: ${this.show(weight)} (${showShare(weight, this.tree.whole)}) `,
      item ? shortPlace(item) : '');
  }
}
