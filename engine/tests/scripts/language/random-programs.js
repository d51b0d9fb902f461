// no stress
// Seeded random functions must behave alike with their variables in registers and, forced by a
// direct `eval` in every scope, in cells. The two take different paths through the compiler.
let seed = 1;
const below = (limit) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) % limit;
const pick = (items) => items[below(items.length)];
const several = (limit, make) => Array.from({ length: below(limit) }, make);
let nextName = 0;

function expression(depth, names) {
  if (depth === 0 || below(8) === 0) {
    return below(3) ? pick(names) : pick(["0", "1", "300", "70000", "1.5", "'1'", "null", "undefined"]);
  }
  const any = () => expression(depth - 1, names);
  const target = () => (below(4) ? pick(names) : pick([() => "box.value", () => `box[${any()}]`])());
  return `(${pick([
    () => `${any()} ${pick("+ - * / % & | ^ << >>> < <= > >= == != === !== && || ??".split(" "))} ${any()}`,
    () => `${target()} ${pick("= = += -= |= &&= ||= ??=".split(" "))} ${any()}`,
    () => pick([`${pick(names)}++`, `--${target()}`]),
    () => `${pick(["!", "-", "~", "typeof "])}${any()}`,
    () => `${any()} ? ${any()} : ${any()}`,
    () => `${pick(["log", "box.log", "box.missing?."])}(${several(6, any)})`,
    () => `[${target()} = ${any()}, ${target()}] = pair(${any()}, ${any()}), 0`,
    () => `{ first: ${any()}, [${any()}]: ${any()} }.first`,
    () => `yield ${any()}`,
    () => `later.push(() => ${pick(names)}${pick(["", "++"])})`,
  ])()})`;
}

function block(depth, names, jumps) {
  const name = `v${nextName++}`;
  const declaration = `let ${name} = ${expression(2, names)};`;
  return `{ /*eval*/ ${declaration} ${several(4, () => statement(depth, [...names, name], jumps)).join("")} }`;
}

function statement(depth, names, jumps) {
  const any = () => expression(3, names);
  if (depth === 0) return below(5) ? `log(${any()});` : `if (${any()}) ${pick([...jumps, "return a", "throw b"])};`;
  const label = `l${nextName++}`;
  const inner = () => block(depth - 1, names, jumps);
  const body = () => block(depth - 1, [...names, label], [...jumps, "break", "continue", `break ${label}`, `continue ${label}`]);
  return pick([
    () => statement(0, names, jumps),
    () => `if (${any()}) ${inner()} else ${inner()}`,
    () => `${label}: for (let ${label} = 0; ${label} < 2 && fuel-- > 0; ${label}++) ${body()}`,
    () => `${label}: for (let ${label} of pair(${any()}, ${any()})) ${body()}`,
    () => `try ${inner()} catch ${inner()}`,
    () => `try ${inner()} finally ${inner()}`,
    () => `switch (${any()}) { case 0: ${inner()} case 1: ${inner()} break; case ${pick(["2", any()])}: default: ${inner()} }`,
  ])();
}

const GeneratorFunction = function* () {}.constructor;
var logged, later, box, fuel;
const log = (...values) => (logged.push(values.map(String).join()), values[0]);
function* pair(...values) {
  try { yield* values; } finally { log("closed"); }
}

function run(body, yields) {
  [logged, later, box, fuel] = [[], [], { log }, 20];
  const generator = GeneratorFunction("a", "b", body)(1, "2");
  try {
    for (let step = 0; step < yields; step++) log(generator.next(step).value);
    log(generator.return("stopped").value);
  } catch (error) { log("threw", error); }
  later.forEach((closure) => log(closure()));
  return logged.join("|");
}

let alike = 0;
for (let count = 0; count < 50; count++) {
  const body = `var c; ${block(3, ["a", "b", "c"], [])} log(a, b, c);`;
  const yields = 1 + below(40);
  if (run(body, yields) === run(body.replaceAll("/*eval*/", "if (!log) eval('');"), yields)) alike++;
  else print(body);
}
print(alike); // expect: 50
