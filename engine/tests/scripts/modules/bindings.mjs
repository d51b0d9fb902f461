import name, { count, increment } from "./imported/counter.mjs";
import * as counter from "./imported/counter.mjs";
import { early, tooEarly } from "./imported/cycle.mjs";
import data from "./imported/data.json" with { type: "json" };

export function hoisted() { return "hoisted"; }
export const later = 1;

increment();
print(name, count, counter.count, data.answer); // expect: default 1 1 42
print(Object.keys(counter), counter.self === counter); // expect: count,default,increment,self true
print(early, tooEarly); // expect: hoisted ReferenceError
try { count = 5; } catch (error) { print(error.name); } // expect: TypeError
print(Reflect.set(counter, "count", 5), this); // expect: false undefined

// What no other module or function can see stays in the frame.
try { early + total; } catch (error) { print(error.name, unset); } // expect: ReferenceError undefined
let total = 0;
for (var unset = 0; unset < 4; unset++) total += await unset;
print(total); // expect: 6

// Optimised code reads the variable behind a namespace's property, which may still change.
function countUp() {
  const before = counter.count;
  counter.increment();
  return counter.count - before;
}
let steps = 0;
for (let call = 0; call < 2000; call++) steps += countUp();
print(steps, counter.count); // expect: 2000 2001
