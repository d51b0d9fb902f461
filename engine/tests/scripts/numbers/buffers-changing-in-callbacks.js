// Each method meets a buffer that shrinks, moves or goes away while an argument is converted.
const methods = {
  fill: (view, sly) => view.fill(9, sly),
  copyWithin: (view, sly) => view.copyWithin(2, sly),
  slice: (view, sly) => view.slice(sly),
  subarray: (view, sly) => view.subarray(sly).length,
  with: (view, sly) => view.with(0, sly),
  set: (view, sly) => (view.set([sly, 7, 7, 7]), view),
  join: (view, sly) => view.join({ toString: () => sly + "" }),
  lastIndexOf: (view, sly) => view.lastIndexOf(2, sly),
  sort: (view, sly) => view.sort((a, b) => sly * (b - a)),
  map: (view, sly) => view.map((element) => element * sly),
  store: (view, sly) => Atomics.store(view, 3, sly),
};
const changes = [(buffer) => buffer.resize(8), (buffer) => buffer.resize(1 << 16), (buffer) => buffer.detached || buffer.transfer()];

for (const [name, method] of Object.entries(methods)) {
  const outcomes = changes.map((change) => {
    const view = new Int32Array(new ArrayBuffer(16, { maxByteLength: 1 << 16 }));
    view.set([1, 2, 3, 4]);
    try {
      return String(method(view, { valueOf: () => (change(view.buffer), 1) })).slice(0, 9);
    } catch (error) {
      return error.name;
    }
  });
  print(name, outcomes.join(" | "));
}
// expect: fill 1,9 | 1,9,9,9,0 | TypeError
// expect: copyWithin 1,2 | 1,2,2,3,0 | TypeError
// expect: slice 2,0,0 | 2,3,4 | TypeError
// expect: subarray 1 | 16383 | TypeError
// expect: with 1,2,0,0 | 1,2,3,4 | RangeError
// expect: set 1,7 | 1,7,7,7,0 | TypeError
// expect: join 11211 | 1121314 | 111
// expect: lastIndexOf 1 | 1 | -1
// expect: sort 4,3 | 4,3,2,1,0 | TypeError
// expect: map 1,2,0,0 | 1,2,3,4 | 1,0,0,0
// expect: store RangeError | 1 | TypeError
