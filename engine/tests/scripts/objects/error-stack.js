const names = (stack) => stack.split("\n").slice(0, 4).map((line) => line.trim().split(" (")[0]).join("; ");
function inner() { return new TypeError("boom"); }
function outer() { return [0].map(function callback() { return inner.call(undefined); })[0]; }
print(names(outer().stack)); // expect: TypeError: boom; at inner; at callback; at Array.map

// The heading is made at the first read, and a subclass's constructor is left out.
class Failure extends Error {
  name = "Failure";
}
function fail() { return new Failure("late", { cause: 7 }); }
print(names(fail().stack).split("; ", 2).join("; "), fail().cause); // expect: Failure: late; at fail 7

function Legacy() { Error.captureStackTrace(this, Legacy); this.message = "old"; }
function makeLegacy() { return new Legacy(); }
print(names(makeLegacy().stack).split("; ", 2).join("; "), Object.keys(makeLegacy()).join());
// expect: Error: old; at makeLegacy message

Error.prepareStackTrace = (error, sites) => `${error.message} ${sites[0].getFunctionName()}:${sites[0].getLineNumber()}`;
print(inner().stack); // expect: boom inner:2
Error.prepareStackTrace = undefined;

Error.stackTraceLimit = 0;
const replaced = new RangeError("bare");
print(replaced.stack); // expect: RangeError: bare
replaced.stack = 5;
print(replaced.stack, Error.isError(replaced), Error.isError(makeLegacy())); // expect: 5 true false
