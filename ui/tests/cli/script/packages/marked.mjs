import { readFileSync } from 'node:fs';
import { marked } from 'marked';

console.log(
  marked.parse(readFileSync(new URL('../README.md', import.meta.resolve('marked')), 'utf8')),
);
console.log(
  marked.lexer('| a | b |\n|:--|--:|\n| *é* | `c` |\n\n- [x] ~~done~~ <https://example.com>'),
);
