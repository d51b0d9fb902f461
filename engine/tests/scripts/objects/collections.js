const map = new Map([[1, "one"], [-0, "zero"], [NaN, "nan"], ["ab", "text"], [2n ** 70n, "big"]]);
print(map.get(0.5 + 0.5), map.get(0), map.get(0 / 0), map.get("a".concat("b")), map.get(2n ** 70n), map.get("1"));
// expect: one zero nan text big undefined

// Iterators keep their place while the table is compacted, grown, shrunk and cleared.
const set = new Set(Array.from({ length: 200 }, (_, i) => i));
const iterator = set.values();
for (let i = 0; i < 100; i++) iterator.next();
for (let i = 0; i < 197; i++) if (i !== 3 && i !== 150) set.delete(i);
for (let i = 0; i < 100; i++) set.add("temporary"), set.delete("temporary");
set.add("last");
print([...iterator].join()); // expect: 150,197,198,199,last
const restarted = set.values();
restarted.next();
set.clear();
set.add("fresh");
print([...restarted].join()); // expect: fresh

const cache = new Map();
for (let i = 0; i < 300; i++) {
  cache.set(i, i);
  if (cache.size > 3) cache.delete(cache.keys().next().value);
}
print([...cache.keys()].join()); // expect: 297,298,299

const [a, b] = [new Set([1, 2, 3]), new Set([3, 4])];
print([a.union(b), a.intersection(b), a.difference(b), a.symmetricDifference(b)].map((s) => [...s]).join(" "));
// expect: 1,2,3,4 3 1,2 1,2,4
print([...Map.groupBy([1, 2, 3], (n) => n % 2)].join(" "), cache.getOrInsert(299, 0), cache.getOrInsertComputed("k", (k) => k + k));
// expect: 1,1,3 0,2 299 kk

const keys = Array.from({ length: 50 }, () => ({}));
const weak = new WeakMap(keys.map((key, i) => [key, { i }]));
for (let i = 0; i < 200; i++) weak.set({}, i);
weak.delete(keys[0]);
print(weak.has(keys[0]), keys.slice(1).every((key, i) => weak.get(key).i === i + 1)); // expect: false true
print(new WeakRef(keys).deref() === keys, new WeakSet([Symbol.iterator]).has(Symbol.iterator));
// expect: true true
