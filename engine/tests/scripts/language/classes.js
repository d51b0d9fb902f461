class Shape {
  static made = 0;
  #sides;
  label = `${this.constructor.name} ${++Shape.made}`;
  constructor(sides) { this.#sides = sides; }
  get #double() { return this.#sides * 2; }
  #describe() { return `${this.label}: ${this.#double}`; }
  describe() { return this.#describe(); }
  static has(value) { return #sides in value; }
  static { Shape.ready = true; }
}
class Square extends Shape {
  corners = 4;
  constructor() { const start = () => super(4); start(); }
  describe() { return `${super.describe()} ${this.corners}`; }
}
class Implicit extends Shape {}
print(new Square().describe()); // expect: Square 1: 8 4
print(new Implicit(3).describe()); // expect: Implicit 2: 6
print(Shape.has(new Square()), Shape.has({}), Shape.ready); // expect: true false true

function thrown(action) { try { action(); } catch (error) { return error.name; } }
print(thrown(() => Shape.prototype.describe.call({}))); // expect: TypeError
print(thrown(() => new (class extends Shape { constructor() { this.x; } })())); // expect: ReferenceError
print(thrown(() => new (class extends Shape { constructor() {} })())); // expect: ReferenceError
print(thrown(() => new (class extends Shape { constructor() { super(); super(); } })())); // expect: ReferenceError
print(thrown(() => new (class extends Shape { constructor() { super(); return 1; } })())); // expect: TypeError

const key = "computed";
const named = { [key]: class { static own = this.name; }, [key + 2]() {}, get value() { return super.toString === Object.prototype.toString; } };
print(named.computed.own, named.computed2.name, named.value); // expect: computed computed2 true
