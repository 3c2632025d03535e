// Makes programs whose output the standards fix. They leave the order between task sources open, so
// a program is a series of stages, each of which uses one source and waits for the stage before.

const PRIORITIES = ['user-blocking', 'user-visible', 'background'];
/** Timers that nest no deeper are not clamped, and so keep the order in which they were set. */
const DEPTH = 4;

/** The start of every program. A stage is over when each job has run or been cancelled. */
const PRELUDE = `
const open = new Set();
const cancels = new Map();
let endStage;
function close(id) {
  if (open.delete(id) && open.size === 0) endStage();
}
function job(id, body) {
  open.add(id);
  return () => {
    console.log(id);
    cancels.delete(id);
    try { body(); } finally { close(id); }
  };
}
function cancel(id) {
  if (!cancels.has(id)) return;
  cancels.get(id)();
  cancels.delete(id);
  close(id);
}
const cancellable = (id, stop, handle) => cancels.set(id, () => stop(handle));
const controllers = [new TaskController(), new TaskController({ priority: 'background' })];
function post(id, run, priority) {
  const own = new AbortController();
  cancels.set(id, () => own.abort());
  scheduler.postTask(run, { priority, signal: own.signal }).catch(() => console.log(id, 'rejected'));
}
const { port1, port2 } = new MessageChannel();
const mail = new Map();
port2.onmessage = ({ data }) => mail.get(data)();
port2.addEventListener('message', ({ data }) => console.log(data, 'second listener'));
function emit(run) {
  const target = new EventTarget();
  target.addEventListener('ping', run);
  target.addEventListener('ping', () => console.log('next listener'));
  target.dispatchEvent(new Event('ping'));
}
addEventListener('error', (event) => {
  event.preventDefault();
  console.log('error', event.error.message);
});
addEventListener('unhandledrejection', (event) => {
  event.preventDefault();
  event.reason();
});
const stage = (run) => new Promise((resolve) => {
  endStage = resolve;
  scheduler.postTask(run, { priority: 'background' });
});
`;

/** Each gives the statement that schedules `run`, the job with this id. */
const MICROTASKS = [
  (_id, run) => `queueMicrotask(${run});`,
  (_id, run) => `Promise.resolve().then(${run});`,
  (_id, run) => `Promise.resolve().then(() => Promise.resolve()).then(${run});`,
  (_id, run) => `(async (run) => { await null; await { then: (go) => go() }; run(); })(${run});`,
  (_id, run) => `emit(${run});`,
];

const timers = (delay) => [
  (id, run) => `cancellable(${id}, clearTimeout, setTimeout(${run}, ${delay}));`,
];

const SOURCES = [
  timers(0),
  timers(2),
  [(id, run) => `cancellable(${id}, cancelAnimationFrame, requestAnimationFrame(${run}));`],
  [(id, run) => `cancellable(${id}, cancelIdleCallback, requestIdleCallback(${run}));`],
  [(id, run) => `mail.set(${id}, ${run}); port1.postMessage(${id});`],
  [(_id, run) => `Promise.reject(${run});`],
  [
    ...PRIORITIES.map((priority) => (id, run) => `post(${id}, ${run}, '${priority}');`),
    (id, run) => `scheduler.postTask(${run}, { signal: controllers[${id % 2}].signal });`,
    (id, run) =>
      `scheduler.postTask(${run}); controllers[${id % 2}].setPriority('${PRIORITIES[id % 3]}');`,
    // From a task of its own, since a continuation would inherit a signal that may be aborted.
    (_id, run) => `scheduler.postTask(((run) => () => scheduler.yield().then(run))(${run}));`,
  ],
];

/** One stage for each source, in a random order. */
function generateProgram(random) {
  let lastId = 0;

  function statement(source, depth) {
    if (depth > 0 && random.chance(0.15))
      return `cancel(${random.integer(lastId - 6, lastId + 6)});`;
    const id = ++lastId;
    if (random.chance(0.08))
      return `queueMicrotask(job(${id}, () => { throw new Error('${id}'); }));`;
    const schedule = random.pick(random.chance(0.6) ? source : MICROTASKS);
    return schedule(id, `job(${id}, () => {\n${block(source, depth + 1)}})`);
  }

  function block(source, depth) {
    const count = depth === 0 ? 5 : depth < DEPTH ? random.integer(0, 3) : 0;
    return random.array(count, () => `${statement(source, depth)}\n`).join('');
  }

  const shuffled = SOURCES.map((source) => [random.fraction(), source]).sort(([a], [b]) => a - b);
  const stages = shuffled.map(
    ([, source]) => `await stage(job(${++lastId}, () => {\n${block(source, 0)}}));\n`,
  );
  return `${PRELUDE}(async () => {\n${stages.join('')}console.log('end');\n})();\n`;
}

module.exports = { generateProgram };
