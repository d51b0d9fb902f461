interface Point { x: number }
type Pair<T> = [T, T];
declare const ambient: number;
function pick(value: string): string;
function pick(value: number): number;
function pick<T>(this: void, value?: T): T { return value! as T; }
print(pick(<number>1), { x: 2 } satisfies Point && pick<string>("two")); // expect: 1 two

abstract class Base {
  declare hint: string;
  abstract area(): number;
  constructor(public name: string, private readonly scale = 2) {}
}
class Box extends Base implements Point {
  x: number = 1;
  constructor(protected side: number) { super("box"); }
  override area(): number { return this.side ** 2; }
}
print(Object.keys(new Box(3)), new Box(3).area()); // expect: name,scale,x,side 9

// Lines stay where they are.
print(new Error().stack.includes("erased.ts:22:")); // expect: true
