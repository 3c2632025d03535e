// gyre compare examples/browser/isomorphic.js
//
// Code of a kind that libraries share between servers and browsers. It saves "as soon as it can",
// by whatever the host offers, and assumes that this comes before a zero timer. In Node it does.
const defer = typeof setImmediate === 'function' ? setImmediate : (work) => setTimeout(work, 0);

function edit() {
  console.log('edit');
  setTimeout(() => console.log('close the document'), 0);
  defer(() => console.log('save the document'));
}

setTimeout(edit, 0);
