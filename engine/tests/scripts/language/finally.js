const log = [];
const flush = () => log.splice(0).join(" ");

function nested() {
  outer: for (let i = 0; i < 3; i++) {
    try {
      try {
        if (i === 0) continue outer;
        if (i === 1) throw "thrown";
        return "returned";
      } finally { log.push(`inner${i}`); }
    } catch (error) { log.push(error); } finally { log.push(`outer${i}`); }
  }
}
print(nested(), flush()); // expect: returned inner0 outer0 inner1 thrown outer1 inner2 outer2

function overridden() { for (;;) try { return "lost"; } finally { break; } return "kept"; }
print(overridden()); // expect: kept

function before(a) { try { return a; } finally { a = "after"; } }
print(before("before")); // expect: before

function* numbers(name) { try { yield 1; yield 2; } finally { log.push(`close ${name}`); } }
function closes() {
  for (const a of numbers("a")) {
    try { for (const b of numbers("b")) return a + b; } finally { log.push("between"); }
  }
}
print(closes(), flush()); // expect: 2 close b between close a

const [first] = numbers("pattern");
print(first, flush()); // expect: 1 close pattern

const refusing = { [Symbol.iterator]: () => ({ next: () => ({}), return() { throw "closing"; } }) };
try { for (const _ of refusing) try { break; } catch { log.push("inside"); } } catch (error) { log.push(error); }
try { for (const _ of refusing) throw "body"; } catch (error) { log.push(error); }
print(flush()); // expect: closing body

print(eval("1; try { 2 } finally { 3 }"), eval("4; do { 5; continue } while (false)"), eval("6; if (false) 7"));
// expect: 2 5 undefined
