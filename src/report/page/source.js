// A function's source, with each line's share of a profile.

const CONTEXT_LINES = 4;

// The places at which a function was seen, with those of the blocks that begin on its lines.
function placesOf(tree, chosen) {
  const file = tree.files.get(chosen.file);
  const own = new Set();
  tree.items.forEach((item, path) => {
    const isBlock = hasSource(item) && item.file === chosen.file && item.line && own.has(file.get(item.line));
    if (tree.total[path] && (item === chosen || isBlock)) own.add(tree.places[path]);
  });
  return own;
}

// PLACES, and the lines around them that the recording has. What has no known line comes last.
function withContext(file, places) {
  const shown = new Set(places);
  for (const { line } of places) {
    for (let near = line - CONTEXT_LINES; line && near <= line + CONTEXT_LINES; near++) {
      if (file.get(near)?.code !== undefined) shown.add(file.get(near));
    }
  }
  return [...shown].sort((a, b) => (a.line || Infinity) - (b.line || Infinity));
}

// The line numbered MARKED is outlined, or else the function's busiest.
function annotatedSource(tree, item, marked) {
  if (!tree.places || !hasSource(item) || !item.total) return '';
  const own = placesOf(tree, item);
  const places = withContext(tree.files.get(item.file), own);
  // The total of another function's line may be the whole program's, and would outshine the rest.
  const heat = (place) => (own.has(place) ? place.total : place.self);
  const most = heat(heaviest(places, heat));
  const current = places.find((place) => `${place.line}` === marked) ?? heaviest([...own], heat);
  const share = (weight) => element('td', { className: 'number' }, weight ? showShare(weight, tree.whole) : '');
  const rows = places.map((place, index) => {
    const row = element('tr', { style: `--heat: ${heat(place) / most}`, ariaCurrent: place === current ? 'true' : null },
      share(place.self), share(place.total), element('td', { className: 'number faint' }, place.line || '?'),
      element('td', { className: 'text' }, place.code ?? faint(place.line ? '(not recorded)' : '(no known line of this file)')));
    row.classList.toggle('other', place.total > 0 && !own.has(place));
    row.classList.toggle('gap', index > 0 && places[index - 1].line !== place.line - 1);
    return row;
  });
  const heads = ['Self', 'Total', 'Line'].map((title) => element('th', { className: 'number' }, title));
  return element('table', { id: 'source' }, element('thead', {}, element('tr', {}, ...heads, element('th', {}, 'Source'))),
    element('tbody', {}, ...rows));
}
