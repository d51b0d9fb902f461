// no stress
function outcome(action) {
  try {
    return action();
  } catch (error) {
    return error.name;
  }
}
function nest(innermost, wrap) {
  for (let depth = 0; depth < 200000; depth++) innermost = wrap(innermost);
  return innermost;
}

const cyclic = [1, 2];
cyclic.push([cyclic, 3]);
print(cyclic.join("-"), outcome(() => cyclic.flat(Infinity))); // expect: 1-2-,3 RangeError
print(outcome(() => String(nest([], (inner) => [inner])))); // expect: RangeError

const huge = { length: 2 ** 53 - 1 };
const { push, unshift, map, toSorted, slice, pop } = Array.prototype;
print([push, unshift].map((method) => outcome(() => method.call(huge, 1))).join());
// expect: TypeError,TypeError
print([map, toSorted].map((method) => outcome(() => method.call(huge, () => 0))).join());
// expect: RangeError,RangeError
print(outcome(() => slice.call(huge)), pop.call(huge), huge.length);
// expect: RangeError undefined 9007199254740990
print(outcome(() => print.apply(null, { length: 2 ** 26 })), outcome(() => Array(2 ** 32)));
// expect: RangeError RangeError

const proxy = nest(function () {}, (inner) => new Proxy(inner, {}));
print([() => Object.keys(proxy), () => new proxy()].map(outcome).join()); // expect: RangeError,RangeError
const looped = {};
Object.setPrototypeOf(looped, new Proxy(looped, {}));
print([() => looped.x, () => "x" in looped, () => (looped.x = 1)].map(outcome).join());
// expect: RangeError,RangeError,RangeError
