// no stress
// Functions past the reach of narrow operands and short jumps.
const range = (count, text) => Array.from({ length: count }, (_, index) => text(index));

const variables = range(1000, (i) => `let v${i} = start + ${i};`).join("");
print(Function("start", `${variables} return () => v0 + v999;`)(1)()); // expect: 1001

const steps = "total += object.step;".repeat(70000);
print(Function("object", `let total = 0; for (let i = 0; i < 2; i++) { if (i) { ${steps} } } return total;`)({ step: 1 }));
// expect: 70000

print(Function("f", `return f(${range(5000, String)})`)((...all) => all.length)); // expect: 5000
print(Function("a", `return [${range(70000, () => "a")}]`)(1).length); // expect: 70000
print(Object.keys(eval(`({${range(70000, (i) => `k${i}: ${i}`)}})`)).length); // expect: 70000
print(Function("a", `return a${"+a".repeat(100000)}`)(1)); // expect: 100001
print(Function("a", `switch (a) { ${range(3000, (i) => `case ${i * i}: return ${i};`).join("")} }`)(2999 * 2999)); // expect: 2999

for (const [open, close] of [["(", ")"], ["[", "]"], ["!", ""], ["a=>", ""], ["{", "}"], ["`${", "}`"]]) {
  const nest = (depth) => open.repeat(depth) + "0" + close.repeat(depth);
  eval(nest(500));
  for (const depth of [50000, 1000000]) {
    try { eval(nest(depth)); print("accepted", open); } catch (error) { if (!(error instanceof RangeError)) print(error); }
  }
}
print("refused"); // expect: refused
