// gyre --host browser --input examples/browser/clicks.jsonl examples/browser/idle-work.js
//
// Indexes 200 documents in the time between the frames of an animation. Each idle callback stops
// before its deadline, so that frames stay on time, and a click waits less than a frame.
const DOCUMENT_MS = 1;
let indexed = 0;
let periods = 0;
let frames = 0;

function indexOne() {
  for (const end = performance.now() + DOCUMENT_MS; performance.now() < end; );
  indexed++;
}

function indexSome(deadline) {
  periods++;
  // The time-out keeps the work moving on a page that is never idle.
  if (deadline.didTimeout) indexOne();
  while (indexed < 200 && deadline.timeRemaining() > DOCUMENT_MS) indexOne();
  if (indexed < 200) requestIdleCallback(indexSome, { timeout: 100 });
  else console.log(`indexed ${indexed} documents in ${periods} idle periods and ${frames} frames`);
}

requestAnimationFrame(function draw() {
  frames++;
  if (indexed < 200) requestAnimationFrame(draw);
});
requestIdleCallback(indexSome, { timeout: 100 });

addEventListener('click', (event) => {
  console.log(`a click waited ${(performance.now() - event.timeStamp).toFixed(1)} ms`);
});
