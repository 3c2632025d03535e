// Drives a real, headless Chromium over its DevTools protocol, through a pair of pipes.
const { spawn } = require('node:child_process');
const { EventEmitter, once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const FLAGS = [
  '--headless',
  '--remote-debugging-pipe',
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-proxy-server',
  // No name is looked up, so nothing that the browser tries can leave this machine.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  // It refuses to start as root with its sandbox on.
  ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
];

/** Returns `send(method, params, sessionId)`. Each session's events go to `sessions`' emitter. */
function connect(child, sessions) {
  const calls = new Map();
  let lastId = 0;
  let unread = '';
  child.stdio[4].setEncoding('utf8').on('data', (text) => {
    const messages = (unread + text).split('\0');
    unread = messages.pop();
    for (const { id, error, result, method, params, sessionId } of messages.map(JSON.parse)) {
      if (id === undefined) sessions.get(sessionId)?.emit(method, params);
      else if (error) calls.get(id).reject(new Error(`Chromium: ${error.message}`));
      else calls.get(id).resolve(result);
    }
  });
  child.on('exit', () => {
    for (const call of calls.values()) call.reject(new Error('Chromium has exited'));
  });
  return (method, params, sessionId) => {
    calls.set(++lastId, Promise.withResolvers());
    child.stdio[3].write(`${JSON.stringify({ id: lastId, method, params, sessionId })}\0`);
    return calls.get(lastId).promise;
  };
}

/** A tab. It emits the protocol's events by their names, such as 'Runtime.consoleAPICalled'. */
class Page extends EventEmitter {
  constructor(send) {
    super();
    this.send = send;
  }

  /** Resolves once it has loaded. A server must be named as 127.0.0.1. */
  async goto(url) {
    const loaded = once(this, 'Page.loadEventFired');
    const { errorText } = await this.send('Page.navigate', { url });
    if (errorText) throw new Error(`${url}: ${errorText}`);
    await loaded;
  }

  /** The value of an expression, awaited and copied as JSON. */
  async evaluate(expression) {
    const settings = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await this.send('Runtime.evaluate', settings);
    if (exceptionDetails) throw new Error(result.description ?? exceptionDetails.text);
    return result.value;
  }

  /** A PNG of a window of this size. */
  async screenshot(width, height) {
    const metrics = { width, height, deviceScaleFactor: 1, mobile: false };
    await this.send('Emulation.setDeviceMetricsOverride', metrics);
    return Buffer.from((await this.send('Page.captureScreenshot')).data, 'base64');
  }

  close() {
    return this.send('Page.close');
  }
}

/** Starts $CHROMIUM, or `chromium` from PATH. The caller must close() it. */
async function launchChromium() {
  const profile = fs.mkdtempSync(path.join(os.tmpdir(), 'gyre-chromium-'));
  const flags = [...FLAGS, `--user-data-dir=${profile}`, 'about:blank'];
  const stdio = ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'];
  const child = spawn(process.env.CHROMIUM ?? 'chromium', flags, { stdio });
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  const sessions = new Map();
  const send = connect(child, sessions);
  return {
    async newPage() {
      const { targetId } = await send('Target.createTarget', { url: 'about:blank' });
      const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
      const page = new Page((method, params) => send(method, params, sessionId));
      sessions.set(sessionId, page);
      await Promise.all([page.send('Page.enable'), page.send('Runtime.enable')]);
      return page;
    },
    async close() {
      // It may exit before it answers.
      send('Browser.close').catch(() => {});
      await exited;
      fs.rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

module.exports = { launchChromium };
