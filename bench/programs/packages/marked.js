/** @param {number} n */
function chapter(n) {
  return `## Chapter ${n}: *tides* and \`currents\`

The **harbour** opens at ${n % 24}:00, as [the almanac](https://example.com/${n} "Almanac") says.
Boats over ${n} tons wait ~~outside~~ at the _second_ buoy & call <b>channel ${n % 16}</b>.

> Never cross the bar on the ebb.
> - Not even with **${n}** knots of wind behind you.

1. Check the depth
2. Check the wind
   - from the north: see ![chart](chart-${n}.png)
   - [x] from the south

| Day | High | Low |
|-----|-----:|:---:|
| ${n} | ${n * 3} cm | \`${n % 7}\` |

\`\`\`js
const depth = sound(${n}) < 4 ? 'shoal' : 'clear';
\`\`\`
`;
}

/**
 * Renders a manual that uses most of Markdown.
 * @param {number} rounds
 * @param {any} marked
 */
function main(rounds, marked) {
  const manual = Array.from({ length: 150 }, (_, n) => chapter(n)).join('\n');
  let size = 0;
  for (let round = 0; round < rounds; round++) size += marked.parse(manual).length;
  return size;
}
