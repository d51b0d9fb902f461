import "./imported/slow.mjs"; // expect: slow starts
import defer * as deferred from "./imported/deferred.mjs";
import "./imported/quick.mjs"; // expect: quick runs
// expect: slow ends

print("main runs"); // expect: main runs
print(deferred.value); // expect: deferred runs
// expect: 2
print((await import("./imported/quick.mjs")).value); // expect: 1

const failure = (specifier) => import(specifier).catch((error) => error);
print((await failure("./imported/throws.mjs")) === (await failure("./imported/throws.mjs"))); // expect: true
print((await failure("./imported/unlinkable.mjs")).message);
// expect: The requested module './counter.mjs' does not provide an export named 'missing'
