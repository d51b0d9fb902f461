// Lookups that caches and optimised code answer for themselves, while what they rely on changes.
// no stress
const often = (run) => {
  let result;
  for (let round = 0; round < 3000; round++) result = run();
  return result;
};

const [parent, key] = [{}, "a"];
const child = Object.create(parent);
const has = () => often(() => key in child);
const changes = [
  () => {},
  () => (parent.a = undefined),
  () => delete parent.a,
  () => (child.a = 1),
  () => delete child.a,
  () => Object.setPrototypeOf(parent, { a: 1 }),
  () => Object.setPrototypeOf(child, null),
];
print(changes.map((change) => (change(), has()))); // expect: false,true,false,true,false,true,false
print(often(() => [function () {}, () => {}, [], "a".at].map((o) => "prototype" in o))); // expect: true,false,false,false

// Sites that have met too many dictionaries or keys to cache them.
const dictionary = (extra) => {
  const object = { gone: 0, x: 1 };
  delete object.gone;
  return Object.defineProperties(object, extra);
};
const all = Array.from({ length: 8 }, () => dictionary({}));
all.push(dictionary({ x: { writable: false } }), dictionary({ x: { get: () => 7, set() {} } }));
often(() => all.forEach((object) => object.x++));
often(() => all.forEach((object) => ["x", "y"].forEach((name) => (object[name] += 1))));
print(all.slice(7).map((object) => object.x)); // expect: 6001,1,7
const heir = Object.create(all[0]);
const inherited = () => often(() => heir.x);
print(inherited(), all.forEach((object) => (object.x = 2)), inherited()); // expect: 6001 undefined 2

// Reading past the end of a string.
const scan = () =>
  often(() => [1, 2, -1].map((i) => ["a€"[i], "a€".charAt(i), "a€".charCodeAt(i), "a€".codePointAt(i)].join("|")));
print(scan()); // expect: €|€|8364|8364,||NaN|,||NaN|
const at = (text, index) => text[index];
const past = () => often(() => at("ab", 1) + at("ab", 2));
print(past()); // expect: bundefined
String.prototype[2] = "s";
print(past(), delete String.prototype[2]); // expect: bs true
Object.prototype[2] = "o";
print(past(), delete Object.prototype[2], past()); // expect: bo true bundefined

// A typed array is iterated by index only while nothing could tell.
const bytes = Uint8Array.of(1, 2);
const spread = () => often(() => { const [a, b, c] = bytes; return [...bytes, a, b, c].join(); });
print(spread()); // expect: 1,2,1,2,
bytes[Symbol.iterator] = () => [9].values();
print(spread(), delete bytes[Symbol.iterator]); // expect: 9,9,, true

// Each evaluation of one text has its own variables and template objects.
const evaluate = (x) => eval("[x, ((strings) => strings)`a`]");
const [first, second] = [evaluate(1), evaluate(2)];
print(first[0], second[0], first[1] === second[1]); // expect: 1 2 false

// An object with hundreds of named properties, and one with too many for a shared shape.
for (const count of [300, 1100]) {
  const names = Array.from({ length: count }, (_, index) => `p${index}`);
  const Large = Function(names.map((name, index) => `this.${name} = ${index};`).join(""));
  const objects = Array.from({ length: 6 }, () => new Large());
  often(() => objects.forEach((object) => object.p299++));
  objects[5]["la" + "te"] = 1;
  print(objects[5].p299, Object.keys(objects[4]).join() === names.join(), Object.keys(objects[5]).length - count);
}
// expect: 3299 true 1
// expect: 3299 true 1
