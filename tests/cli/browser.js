// node browser.js PAGE WIDTH STEP...: uses a page in Chromium, with real keys and clicks, through its
// DevTools pipe. A step is ":ACTION ARGUMENT", or JavaScript to run in the page with visitor.js.
'use strict';

const { spawn } = require('child_process');
const fs = require('fs');
const { pathToFileURL } = require('url');

const [page, width, ...steps] = process.argv.slice(2);
const chromium = spawn('chromium', ['--headless', '--no-sandbox', '--disable-gpu', '--disable-dev-shm-usage',
  '--remote-debugging-pipe', '--user-data-dir=chromium'], { stdio: ['ignore', 'ignore', fs.openSync('chromium.log', 'w'), 'pipe', 'pipe'] });
const waiting = new Map();
let unread = '';
let lastId = 0;
let sessionId;

const next = (key) => new Promise((resolve) => { waiting.set(key, resolve); });

function give(reason) {
  console.log(reason);
  chromium.kill();
  process.exit(1);
}

chromium.on('exit', () => give('Chromium has gone; see chromium.log'));
chromium.stdio[4].setEncoding('utf8').on('data', (text) => {
  const messages = (unread + text).split('\0');
  unread = messages.pop();
  for (const { id, method, params, result, error } of messages.map((message) => JSON.parse(message))) {
    const thrown = (result ?? params)?.exceptionDetails;
    if (error || thrown) give(error?.message ?? thrown.exception.description);
    if (method === 'Runtime.consoleAPICalled') console.log(params.args[0].value);
    waiting.get(id ?? method)?.(result);
  }
});

function send(method, params = {}) {
  chromium.stdio[3].write(`${JSON.stringify({ id: ++lastId, sessionId, method, params })}\0`);
  return next(lastId);
}

const run = async (expression) => (await send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true })).result.value;
const load = (method, params) => Promise.all([next('Page.loadEventFired'), send(method, params)]);
const travel = (steps) => run(`new Promise((done) => { addEventListener('popstate', () => done()); history.go(${steps}); })`);

async function click(point, times = 1) {
  await send('Input.dispatchMouseEvent', { type: 'mouseMoved', ...point });
  for (let clickCount = 1; clickCount <= times; clickCount++) {
    for (const type of ['mousePressed', 'mouseReleased']) await send('Input.dispatchMouseEvent', { type, button: 'left', clickCount, ...point });
  }
}

const actions = {
  back: () => travel(-1),
  forward: () => travel(1),
  reload: () => load('Page.reload'),
  open: (address) => load('Page.navigate', { url: new URL(address, pathToFileURL(page)).href }),
  click: async (point) => click(await run(point)),
  double: async (point) => click(await run(point), 2),
  hover: async (point) => click(await run(point), 0),
  async keys(names) {
    for (const key of names.split(' ')) {
      await send('Input.dispatchKeyEvent', { type: 'keyDown', key, text: { Enter: '\r' }[key], windowsVirtualKeyCode: { Tab: 9, Enter: 13 }[key] });
      await send('Input.dispatchKeyEvent', { type: 'keyUp', key });
    }
  },
  shot: async (file) => fs.writeFileSync(file, (await send('Page.captureScreenshot')).data, 'base64'),
};

(async () => {
  const { targetId } = await send('Target.createTarget', { url: 'about:blank' });
  ({ sessionId } = await send('Target.attachToTarget', { targetId, flatten: true }));
  await send('Page.enable');
  await send('Runtime.enable');
  await send('Emulation.setDeviceMetricsOverride', { width: Number(width), height: 800, deviceScaleFactor: 1, mobile: false });
  await send('Page.addScriptToEvaluateOnNewDocument', { source: fs.readFileSync(`${__dirname}/visitor.js`, 'utf8') });
  await load('Page.navigate', { url: pathToFileURL(page).href });
  for (const step of steps) {
    const [, action, argument] = step.match(/^:(\w+) ?(.*)/) ?? [];
    await (action ? actions[action](argument) : run(`{ ${step} }`));
  }
  chromium.removeAllListeners('exit');
  sessionId = undefined;
  send('Browser.close');
})();
