// Helpers for page.bats, which appends them and a visit() to a report. What it says is printed.
const said = [];
const say = (...words) => said.push(words.join(' '));
const find = (selector) => document.querySelector(selector);
const rows = (id) => [...document.querySelectorAll(`#${id} tbody tr`)].map(
  (row) => [...row.cells].map((cell) => cell.textContent.trim()).join('|'),
);
const press = (id, text) => [...document.querySelectorAll(`#${id} button`)].find((b) => b.textContent.startsWith(text)).click();

function type(text) {
  find('#search').value = text;
  find('#search').dispatchEvent(new Event('input'));
}

// SHARE is the way across the graph, from 0 to 1.
function clickFrame(row, share) {
  const { left, top, width } = find('canvas').getBoundingClientRect();
  find('canvas').dispatchEvent(new MouseEvent('click', { clientX: left + share * width, clientY: top + row * 18 + 9 }));
}

function colourAt(row, share) {
  const canvas = find('canvas');
  return canvas.getContext('2d').getImageData(share * canvas.width, row * 18 + 1, 1, 1).data.join();
}

function run(visit) {
  try {
    visit();
  } catch (error) {
    say(error.stack);
  }
  document.documentElement.replaceChildren(`\nSAID ${encodeURIComponent(said.join('\n'))}\n`);
}
