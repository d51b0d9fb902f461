enum Colour { Red, Green = 5, Blue, Both = Green | Blue, Named = "name" }
enum Colour { Extra = 10 }
const enum Flag { On = 1 << 3 }
print(Colour.Blue, Colour[5], Colour.Both, Colour.Named, Colour.Extra, Flag.On); // expect: 6 Green 7 name 10 8

namespace Counter {
  const step = 2;
  export let count = 0;
  export function add(): number { return count += step + bonus; }
  export namespace Inner.Deep { export const value = "deep"; }
  export interface OnlyAType {}
}
namespace Counter {
  export const bonus = 1;
  export class Reader { read() { return count; } }
  export namespace Inner { export enum Kind { One = 1 } }
}
Counter.count = 10;
print(Counter.add(), new Counter.Reader().read(), "step" in Counter); // expect: 13 13 false
print(Counter.Inner.Deep.value, Counter.Inner.Kind.One); // expect: deep 1

function callable() { return callable.extra; }
namespace callable { export const extra = "merged"; }
import Alias = Counter.Inner;
namespace Types { export type Only = number; }
print(callable(), Alias.Deep.value, typeof Types); // expect: merged deep undefined
