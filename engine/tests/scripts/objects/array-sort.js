// no stress
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;

// Ordered and stable, at lengths around those where runs are made and merged.
const patterns = [() => random(10), () => random(1e6), (i) => i, (i) => -i, (i) => i % 100, (i) => -(i >> 2)];
let faults = 0;
for (const length of [0, 1, 2, 3, 31, 63, 64, 65, 127, 128, 129, 1000]) {
  for (const pattern of patterns) {
    const items = Array.from({ length }, (_, place) => ({ key: pattern(place), place }));
    items.sort((a, b) => a.key - b.key);
    faults += new Set(items).size !== length;
    faults += items.some((b, i) => i > 0 && (items[i - 1].key - b.key || items[i - 1].place - b.place) > 0);
  }
}
print(faults); // expect: 0

let comparisons = 0;
Array.from({ length: 500 }, (_, i) => i).sort((a, b) => (comparisons++, a - b));
print(comparisons); // expect: 499

// A comparator that contradicts itself loses nothing.
print(new Set(Array.from({ length: 300 }, (_, i) => i).sort(() => random(3) - 1)).size); // expect: 300

const holey = [10, undefined, 9, , "a", 1].sort();
print(holey.join(), 4 in holey, 5 in holey); // expect: 1,10,9,a,, true false
print([3, 1, 2].toSorted((a, b) => b - a).join()); // expect: 3,2,1
