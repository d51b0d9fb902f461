const source = { b: 1, get a() { delete this.c; return 2; }, c: 3, d: 4 };
print(Object.entries(source).join(" "), Object.keys({ z: 0, 2: 0, 1: 0 }).join());
// expect: b,1 a,2 d,4 1,2,z
print(Object.values(Object.assign({ a: 0 }, null, "hi", { a: 1 })).join()); // expect: h,i,1
print([null, [], new Map(), new Proxy([], {}), print].map((value) => Object.prototype.toString.call(value)).join(""));
// expect: [object Null][object Array][object Map][object Array][object Function]

function add(a, b, c) { return this.base + a + b + c; }
const bound = add.bind({ base: 100 }, 1);
print(bound(2, 3), bound.name, bound.length, add.apply({ base: "" }, { length: 3, 0: "x", 2: "z" }));
// expect: 106 bound add 2 xundefinedz
print(add.toString(), String(bound));
// expect: function add(a, b, c) { return this.base + a + b + c; } function () { [native code] }
print(new Function("a", "b", "return a * b")(6, 7), Symbol.keyFor(Symbol.for("1"))); // expect: 42 1

// The callee may change the array that it was applied to.
const doubled = Array.from({ length: 20 }, (_, i) => i);
print(doubled.push.apply(doubled, doubled)); // expect: 40

const traps = [];
const spy = new Proxy({}, { get: (_, trap) => (...args) => (traps.push(trap), Reflect[trap](...args)) });
const watched = new Proxy({ x: 1 }, spy);
watched.y = watched.x;
Object.keys(watched);
print(traps.join());
// expect: get,set,getOwnPropertyDescriptor,defineProperty,ownKeys,getOwnPropertyDescriptor,getOwnPropertyDescriptor
try {
  new Proxy(Object.freeze({ x: 1 }), { get: () => 2 }).x;
} catch (error) {
  print(error.name); // expect: TypeError
}

// `assign` runs an inherited setter, even where earlier objects simply gained the property.
Object.assign({}, { late: 1 });
Object.defineProperty(Object.prototype, "late", { set: (value) => print("set", value) });
Object.assign({}, { late: 2 }); // expect: set 2

// A spread copy may share its source's shape, but nothing else.
const original = { ...{ a: 1, b: 2, c: 3, d: 4, e: 5, f: 6 } };
const copies = [{ ...original, a: 0 }, { ...Object.preventExtensions(original) }];
copies[1].g = copies[0].f = 7;
print(Object.values(original), copies.map(Object.values).join(" ")); // expect: 1,2,3,4,5,6 0,2,3,4,5,7 1,2,3,4,5,6,7
