// gyre --host browser examples/browser/starved-animation.js
//
// An animation runs while 300 ms of work is done, twice. Awaiting a promise between the pieces
// looks polite, but the whole chain runs in one microtask checkpoint and no frame can be drawn.
// scheduler.yield() ends the task. Put `doctor` before `--host` to see the chain named.
let frames = 0;
let animation = requestAnimationFrame(function draw() {
  frames++;
  animation = requestAnimationFrame(draw);
});

function doPiece() {
  for (const end = performance.now() + 5; performance.now() < end; );
}

async function workInPieces(label, pause) {
  await new Promise(requestAnimationFrame);
  const before = frames;
  for (let piece = 0; piece < 60; piece++) {
    doPiece();
    await pause();
  }
  console.log(`${label}: ${frames - before} frames`);
}

workInPieces('awaiting a promise', () => Promise.resolve())
  .then(() => workInPieces('awaiting scheduler.yield()', () => scheduler.yield()))
  .then(() => cancelAnimationFrame(animation));
