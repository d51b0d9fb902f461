// The fast paths for plain promises must take as many turns as the spec's steps.
const log = [];
const note = (name) => () => log.push(name);
let turn = Promise.resolve();
for (let count = 1; count <= 5; count++) turn = turn.then(note(count));

new Promise((resolve) => resolve(Promise.resolve())).then(note("adopted"));
Promise.all([1, Promise.resolve()]).then(note("all"));
Promise.any([Promise.reject()]).catch(note("any"));
Promise.resolve().finally(note("finally")).then(note("after finally"));
(async () => await Promise.resolve())().then(note("await"));

turn.then(() => {
  print(log.join(", ")); // expect: 1, finally, 2, all, any, await, 3, adopted, 4, after finally, 5
  // They must also give way once `then` is replaced.
  const { then } = Promise.prototype;
  let calls = 0;
  Promise.prototype.then = function (...handlers) {
    calls++;
    return then.apply(this, handlers);
  };
  Promise.all([1, 2]).catch(() => {});
  print(calls); // expect: 3
});
