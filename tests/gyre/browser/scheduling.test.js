// The browser host's order, beyond the recorded cases of tests/gyre/ordering.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { printedBy, runInBrowser } = require('../../support/browser-host.js');
const { makeRandom } = require('../../support/random.js');

test('frames fall on the ticks of --fps', () => {
  const program = () => {
    const times = [];
    requestAnimationFrame(function frame(time) {
      if (times.push(time) < 5) requestAnimationFrame(frame);
      else for (const each of times) console.log(each - times[0]);
    });
  };
  const ticks = printedBy(program, ['--fps', '125']).map((offset) => offset / 8);
  for (const [index, tick] of ticks.entries()) {
    assert.ok(Math.abs(tick - Math.round(tick)) < 1e-6 && tick > index - 0.5, `${ticks}`);
  }
});

test('flags that make no sense are refused', () => {
  for (const fps of ['0', 'fast', '1001']) {
    const { status, stderr } = runInBrowser(() => {}, ['--fps', fps]);
    assert.equal(status, 9);
    assert.match(stderr, new RegExp(`--fps: '${fps}' is not a number from 1 to 1000`));
  }
  const { status, stderr } = runInBrowser(() => {}, ['--host', 'node', '--fps', '30']);
  assert.deepEqual([status, stderr], [9, 'gyre: --fps needs --host browser\n']);
});

test('neither urgent tasks nor a backlog starves frames', () => {
  const program = async () => {
    let drawn = false;
    const draw = () => requestAnimationFrame(() => (drawn = true));
    draw();
    await scheduler.postTask(
      async () => {
        while (!drawn) await scheduler.yield();
      },
      { priority: 'user-blocking' },
    );
    drawn = false;
    const slow = () => {
      for (const end = performance.now() + 5; !drawn && performance.now() < end; );
    };
    for (let i = 0; i < 100; i++) setTimeout(slow);
    setTimeout(() => console.log(drawn));
    draw();
  };
  assert.deepEqual(printedBy(program), ['true']);
});

test('a late frame still follows the tasks that were queued with its request', () => {
  const program = () => {
    requestAnimationFrame(() => console.log('frame'));
    setTimeout(() => console.log('timer'));
    scheduler.postTask(() => console.log('background'), { priority: 'background' });
    for (const end = performance.now() + 40; performance.now() < end; );
  };
  assert.deepEqual(printedBy(program).slice(0, 3), ['timer', 'frame', 'background']);
});

test('an idle deadline comes no later than the next timer, even one set meanwhile', () => {
  const program = () =>
    requestIdleCallback((deadline) => {
      setTimeout(() => {}, 5);
      console.log(deadline.timeRemaining() <= 5, deadline instanceof IdleDeadline);
    });
  assert.deepEqual(printedBy(program), ['true true']);
});

test('an idle callback that asks again waits for the next period', () => {
  const program = () => {
    const start = performance.now();
    requestIdleCallback(() =>
      requestIdleCallback(() => console.log(performance.now() - start >= 50)),
    );
  };
  assert.deepEqual(printedBy(program), ['true']);
});

test('yield() inherits its priority and its signal through awaits, but not through a timer', () => {
  const program = () => {
    const controller = new TaskController({ priority: 'background' });
    const work = async () => {
      await null;
      scheduler.postTask(() => console.log('visible'));
      await scheduler.yield();
      console.log('resumed');
      setTimeout(() => scheduler.yield().then(() => console.log('timer resumed')));
      scheduler.postTask(() => controller.abort('stop'));
      await scheduler.yield().catch((reason) => console.log(reason));
    };
    scheduler.postTask(work, { signal: controller.signal });
  };
  assert.deepEqual(printedBy(program), ['visible', 'resumed', 'timer resumed', 'stop']);
});

test('postTask() waits for its delay, and rejects what is wrong', () => {
  const program = async () => {
    const start = performance.now();
    await scheduler.postTask(() => console.log(performance.now() - start >= 10), { delay: 10 });
    const noop = () => {};
    const faults = [
      [1],
      [noop, { priority: 'soon' }],
      [noop, { delay: -1 }],
      [noop, { signal: {} }],
    ];
    for (const args of [...faults, [() => null.field]]) {
      await scheduler.postTask(...args).catch((error) => console.log(error.name));
    }
    const leader = new TaskController();
    const follower = TaskSignal.any([], { priority: leader.signal });
    leader.setPriority('background');
    console.log(follower.priority, follower instanceof AbortSignal);
  };
  assert.deepEqual(printedBy(program), ['true', ...Array(5).fill('TypeError'), 'background true']);
});

test('tasks run by priority and then by age, however they are moved and aborted', () => {
  const priorities = ['user-blocking', 'user-visible', 'background'];
  const random = makeRandom();
  const plan = random.array(500, (id) => ({
    id,
    first: random.pick(priorities),
    last: random.pick(priorities),
    aborted: random.chance(0.3),
  }));
  const program = (tasks) => {
    const controllers = tasks.map(({ id, first }) => {
      const controller = new TaskController({ priority: first });
      scheduler.postTask(() => console.log(id), { signal: controller.signal }).catch(() => {});
      return controller;
    });
    for (const { id, last, aborted } of tasks.toReversed()) {
      controllers[id].setPriority(last);
      if (aborted) controllers[id].abort();
    }
  };
  const expected = priorities.flatMap((priority) =>
    plan.filter(({ last, aborted }) => last === priority && !aborted).map(({ id }) => `${id}`),
  );
  assert.deepEqual(printedBy(`() => (${program})(${JSON.stringify(plan)})`), expected);
});

test('a task counts as long with its microtasks, and buffered observers hear of it later', () => {
  const program = () => {
    const start = performance.now();
    queueMicrotask(() => {
      while (performance.now() < start + 60);
    });
    setTimeout(() => {
      new PerformanceObserver((list, observer) => {
        const [{ name, entryType, startTime, duration, attribution }] = list.getEntries();
        console.log(name, entryType, startTime <= start, duration >= 60, attribution.length);
        console.log(performance.getEntriesByType('longtask').length);
        observer.disconnect();
      }).observe({ type: 'longtask', buffered: true });
    });
    console.log(PerformanceObserver.supportedEntryTypes.includes('longtask'));
  };
  assert.deepEqual(printedBy(program), ['true', 'self longtask true true 1', '0']);
});

test('the run ends when nothing is pending, with ports open and requests cancelled', () => {
  const program = () => {
    const { port1, port2 } = new MessageChannel();
    port2.onmessage = ({ data }) => (data < 3 ? port1.postMessage(data + 1) : console.log(data));
    port1.postMessage(0);
    new BroadcastChannel('open').onmessage = () => {};
    clearTimeout(setTimeout(() => {}, 1e9));
    cancelIdleCallback(requestIdleCallback(() => {}, { timeout: 1e9 }));
    AbortSignal.timeout(1e9);
    AbortSignal.timeout(20).onabort = () => console.log('timed out');
  };
  assert.deepEqual(printedBy(program).sort(), ['3', 'timed out']);
});

test('the window posts messages to itself, and timers take text', () => {
  const program = () => {
    const { port1 } = new MessageChannel();
    window.onmessage = ({ data, source, ports }) => {
      console.log(data.n, source === window, ports[0] instanceof MessagePort);
      setTimeout('console.log("text")');
    };
    const message = { n: 1 };
    postMessage(message, '*', [port1]);
    message.n = 2;
  };
  assert.deepEqual(printedBy(program), ['1 true true', 'text']);
});
