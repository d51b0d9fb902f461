const fs = require('fs');
const { setTimeout: sleep } = require('timers/promises');
const say = (text) => () => console.log(text);

setTimeout(() => {
  console.log('first timer');
  Promise.resolve().then(say('its job'));
  process.nextTick(say('its tick'));
  setTimeout(say('inner timer'), 5);
  setImmediate(() => {
    console.log('inner immediate');
    queueMicrotask(say('job between immediates'));
  });
  setImmediate(say('second immediate'));
  clearImmediate(setImmediate(say('never')));
});
clearTimeout(setTimeout(say('never'), 1));
clearTimeout(Number(setTimeout(say('never'), 1)));
setTimeout(say('never'), 60_000).unref();
Promise.resolve().then(() => {
  console.log('job');
  process.nextTick(say('tick from a job'));
  queueMicrotask(say('job from a job'));
});
process.nextTick(
  (...args) => {
    console.log('tick', args);
    process.nextTick(say('tick from a tick'));
  },
  1,
  2,
);

process.once('beforeExit', async () => {
  console.log('before exit');
  await new Promise((resolve) => {
    let turns = 0;
    const interval = setInterval(function () {
      console.log('interval', ++turns, this === interval);
      if (turns === 3) resolve(clearInterval(interval));
    }, 1);
  });
  await new Promise((resolve) => fs.readFile(__filename, resolve));
  console.log(await sleep(1, 'slept'));
  console.log(
    await sleep(60_000, 0, { signal: AbortSignal.timeout(1) }).catch((error) => error.name),
  );
  process.once('unhandledRejection', (reason) => console.log('unhandled', reason));
  process.once('uncaughtException', (error, origin) => console.log(origin, error.message));
  Promise.reject('reason');
  const late = Promise.reject('never');
  await null;
  late.catch(() => {});
  await sleep(1);
  setTimeout(() => {
    throw new Error('thrown');
  });
  setTimeout(() => (process.exitCode = 3), 5);
});
process.on('exit', (code) => console.log('exit', code));
console.log('main');
