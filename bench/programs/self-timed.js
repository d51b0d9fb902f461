// Times its own functions, which are small enough to be inlined, and prints the milliseconds.
'use strict';

/** @param {number} h */
function scramble(h) {
  for (let i = 0; i < 300; i++) h = (Math.imul(h, 31) + i) & 0xffffff;
  return h;
}

/** @param {number} h */
function settle(h) {
  let x = h + 0.5;
  for (let i = 0; i < 60; i++) x = x * 0.999 + 1 / (x + i);
  return x & 0xffffff;
}

/** @param {number} h */
function fold(h) {
  for (let i = 0; i < 100; i++) h = ((h << 1) ^ (h >> 3) ^ i) & 0xffffff;
  return h;
}

const CALLS = 2000;
const RUN_MS = 3000;

function main() {
  const spent = { scramble: 0, settle: 0, fold: 0 };
  let h = 1;
  for (const end = performance.now() + RUN_MS; performance.now() < end; ) {
    const start = performance.now();
    for (let i = 0; i < CALLS; i++) h = scramble(h);
    const scrambled = performance.now();
    for (let i = 0; i < CALLS; i++) h = settle(h);
    const settled = performance.now();
    for (let i = 0; i < CALLS; i++) h = fold(h);
    spent.fold += performance.now() - settled;
    spent.settle += settled - scrambled;
    spent.scramble += scrambled - start;
  }
  globalThis.result = h;
  console.log(JSON.stringify(spent));
}

main();
