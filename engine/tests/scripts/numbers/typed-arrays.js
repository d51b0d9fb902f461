const floats = Float64Array.of(NaN, 3, 0, -0, -Infinity, -2).sort();
print(floats, 1 / floats[2], floats.indexOf(0), floats.includes(NaN), floats.indexOf(NaN));
print(new Int8Array([200, -3, 5]).sort(), new Uint8ClampedArray(Int8Array.of(-1, 7)), Uint8Array.of(1).indexOf(257));
print(BigInt64Array.of(2n, -1n, 1n).toSorted((a, b) => Number(b - a)), new Float16Array([0.1]));

// The source and the target overlap, with elements of different sizes.
const bytes = Uint8Array.of(1, 2, 3, 4, 0, 0, 0, 0);
new Uint16Array(bytes.buffer).set(bytes.subarray(0, 4));
print(bytes, bytes.toBase64(), Uint8Array.fromBase64("Zm9v Yg").toHex());

const view = new DataView(bytes.buffer, 1);
view.setFloat32(1, 1.5);
print(view.getUint16(1).toString(16), view.getUint16(1, true).toString(16));

const counters = new Int32Array(new SharedArrayBuffer(8));
print(Atomics.add(counters, 1, 5), Atomics.compareExchange(counters, 1, 5, -1), Atomics.wait(counters, 1, -1, 1));
Atomics.waitAsync(counters, 0, 0).value.then((result) => print(result));
print(Atomics.notify(counters, 0));
// expect: -Infinity,-2,0,0,3,NaN -Infinity 2 true -1
// expect: -56,-3,5 0,7 -1
// expect: 2,1,-1 0.0999755859375
// expect: 1,0,2,0,3,0,4,0 AQACAAMABAA= 666f6f62
// expect: 3fc0 c03f
// expect: 0 5 timed-out
// expect: 1
// expect: ok
