function* inner() {
  try { return `got ${yield "a"}`; } catch (error) { yield `caught ${error}`; } finally { print("inner ends"); }
}
function* outer() { yield yield* inner(); }

let generator = outer();
generator.next();
print(generator.next("b").value); // expect: inner ends
// expect: got b
generator = outer();
generator.next();
print(generator.throw("c").value); // expect: caught c
print(generator.return("d").value); // expect: inner ends
// expect: d

async function* ticks() {
  try { yield 1; yield* [Promise.resolve(2), 3]; } finally { await null; print("ticks end"); }
}
(async () => {
  for await (const tick of ticks()) {
    print(tick); // expect: 1
    if (tick === 2) break; // expect: 2
  } // expect: ticks end
  try { await Promise.reject("no"); } catch (error) { print(error); } // expect: no
  await (async (a = missing) => {})().catch((error) => print(error.name)); // expect: ReferenceError
})();
