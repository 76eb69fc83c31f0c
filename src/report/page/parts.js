// What every page is made of. Names reach the page only as text nodes.
'use strict';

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
const plural = (count, one, many) => `${showCount(count)} ${count === 1 ? one : many}`;

// For a table: the end of a long path, with all of it in the tooltip.
function shortPlace(item) {
  const parts = showPlace(item).split('/');
  const text = parts.length > 4 ? `…/${parts.slice(-3).join('/')}` : parts.join('/');
  return element('span', { className: 'faint', title: showPlace(item) }, text);
}

function showTime(ns) {
  if (ns >= 1e9) return `${(ns / 1e9).toFixed(2)} s`;
  if (ns >= 1e6) return `${(ns / 1e6).toFixed(2)} ms`;
  return ns >= 1e3 ? `${(ns / 1e3).toFixed(1)} µs` : `${ns} ns`;
}

function showBytes(bytes) {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(2)} GB`;
  if (bytes >= 1e6) return `${(bytes / 1e6).toFixed(2)} MB`;
  return bytes >= 1e3 ? `${(bytes / 1e3).toFixed(1)} kB` : `${bytes} B`;
}

// A place at which a sample was taken. Compiled code may have no line.
const sampledPlace = (place) => [shortPlace(place), place.file && !place.line ? faint(', at no known line') : ''];

function figures(pairs) {
  return element('div', { className: 'figures' },
    ...pairs.map(([name, value]) => element('div', {}, element('b', {}, value), name)));
}

// The item for which WEIGHT is greatest, if there are any.
function heaviest(items, weight) {
  return items.reduce((best, item) => (weight(item) > weight(best) ? item : best), items[0]);
}

// The value under KEY, which MAKE gives if the map has none yet.
function entryOf(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}
