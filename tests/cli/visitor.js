// What a step of browser.js can use in the page. What it says is printed.
const say = (...words) => console.log(words.join(' '));
const find = (selector) => document.querySelector(selector);
const text = (selector) => find(selector).textContent.trim();
const rows = (id) => [...document.querySelectorAll(`#${id} tbody tr`)].map(
  (row) => [...row.cells].map((cell) => cell.textContent.trim()).join('|'),
);
const button = (id, start) => [...document.querySelectorAll(`#${id} button`)].find((b) => b.textContent.startsWith(start));
const press = (id, start) => button(id, start).click();

function type(words) {
  find('#search').value = words;
  find('#search').dispatchEvent(new Event('input'));
}

const options = (id) => [...find(`#${id}`).options].map((option) => option.text);

function pick(id, start) {
  find(`#${id}`).value = [...find(`#${id}`).options].find((option) => option.text.startsWith(start)).value;
  find(`#${id}`).dispatchEvent(new Event('change'));
}

// A point in the graph. SHARE is the way across it, from 0 to 1.
function frame(row, share) {
  const { left, top, width } = find('canvas').getBoundingClientRect();
  return { x: left + share * width, y: top + row * 18 + 9 };
}

function centreOf(node) {
  const { left, top, width, height } = node.getClientRects()[0];
  return { x: left + width / 2, y: top + height / 2 };
}

// The same, once it has been scrolled to.
function middleOf(node) {
  node.scrollIntoView({ block: 'center' });
  return centreOf(node);
}

function clickFrame(row, share) {
  const { x, y } = frame(row, share);
  find('canvas').dispatchEvent(new MouseEvent('click', { clientX: x, clientY: y }));
}

function colourAt(row, share) {
  const canvas = find('canvas');
  return canvas.getContext('2d').getImageData(share * canvas.width, row * 18 + 1, 1, 1).data.join();
}

// Whether nothing hides the point, or has scrolled it away.
const isSeen = ({ x, y }, selector) => Boolean(document.elementFromPoint(x, y)?.closest(selector));

// How many elements are cut off or stick out sideways.
const overflows = () => [...document.querySelectorAll('html, #neighbours, #pointed, .figures, td')].filter(
  (node) => node.scrollWidth > node.clientWidth + 1 || (node.id === 'pointed' && node.scrollHeight > node.clientHeight + 1),
).length;

async function until(isReady) {
  while (!isReady()) await new Promise((resolve) => { setTimeout(resolve, 50); });
}
