#!/usr/bin/env node
// Runs the terminal UI in tmux, and prints its screen as an SVG.
//
//   node tools/screenshot.mjs [--size 100x30] [--keys '2 j Enter'] [--light] TICKSCOPE ARGS...
//
// The README's picture is made so, in fixtures/cases:
//
//   node ../../tools/screenshot.mjs --size 104x27 -- \
//     tickscope --prof -o "$(mktemp -d)/cart.ticks" node cart.js >../../docs/ui.svg

import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

/** A cell, in pixels. */
const [WIDTH, HEIGHT] = [8.4, 18];
const MARGIN = 14;
const GIVE_UP_MS = 180_000;

/** @typedef {{ink?: string, paper?: string, bold?: boolean, underlined?: boolean, reversed?: boolean}} Style */

/**
 * Fonts leave gaps between block characters, so these are drawn as boxes: left, top, width and
 * height in eighths of a cell, then opacity.
 * @type {Record<string, number[][]>}
 */
const BOXES = {
  ...Object.fromEntries([..."▁▂▃▄▅▆▇█"].map((block, index) => [block, [[0, 7 - index, 8, index + 1]]])),
  ...Object.fromEntries([..."▏▎▍▌▋▊▉"].map((block, index) => [block, [[0, 0, index + 1, 8]]])),
  ...Object.fromEntries([..."░▒▓"].map((block, index) => [block, [[0, 0, 8, 8, 0.3 + index / 4]]])),
  "▀": [[0, 0, 8, 4]],
  "▚": [[0, 0, 4, 4], [4, 4, 4, 4]],
  "▞": [[4, 0, 4, 4], [0, 4, 4, 4]],
  "─": [[0, 4, 8, 0.45]],
  "━": [[0, 3.5, 8, 1]],
  "╸": [[0, 3.5, 4, 1]],
  "│": [[3.5, 0, 1, 8]],
  "┃": [[3, 0, 2, 8]],
};

const WIDE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Emoji_Presentation}]/u;

/** One of the 240 colours that every terminal agrees on. @type {(index: number) => string} */
function colour(index) {
  const level = (/** @type {number} */ step) => (step === 0 ? 0 : 55 + 40 * step);
  const cube = [36, 6, 1].map((place) => level(Math.floor((index - 16) / place) % 6));
  const parts = index < 232 ? cube : Array(3).fill(8 + 10 * (index - 232));
  return `#${parts.map((part) => part.toString(16).padStart(2, "0")).join("")}`;
}

/** The style after an SGR sequence. @type {(style: Style, codes: number[]) => Style} */
function restyled(style, [code, ...rest]) {
  if (code === undefined) return style;
  if (code === 38 || code === 48) {
    return restyled({ ...style, [code === 38 ? "ink" : "paper"]: colour(rest[1]) }, rest.slice(2));
  }
  const change = { 1: { bold: true }, 4: { underlined: true }, 7: { reversed: true }, 39: { ink: undefined }, 49: { paper: undefined } };
  return restyled(code === 0 ? {} : { ...style, ...change[code] }, rest);
}

/** @type {(screen: string, size: number[], theme: {ink: string, paper: string}) => string} */
function draw(screen, [columns, rows], theme) {
  const round = (/** @type {number} */ pixels) => Number(pixels.toFixed(1));
  /** @type {(x: number, y: number, width: number, height: number, fill: string, opacity?: number) => string} */
  const box = (x, y, width, height, fill, opacity) =>
    `<rect x="${round(x * WIDTH)}" y="${round(y * HEIGHT)}" width="${round(width * WIDTH)}" height="${round(height * HEIGHT)}" fill="${fill}"${opacity ? ` opacity="${opacity}"` : ""}/>`;
  const shapes = [];
  /** @type {Style} */
  let style = {};
  let [x, y] = [0, 0];
  // A run is an SGR sequence, a line end, printable ASCII, or another character with its repeats.
  for (const [run, codes, other] of screen.matchAll(/\x1b\[([\d;]*)m|\n|[!-~]+(?: [!-~]+)*|(.)\2*/gu)) {
    if (codes !== undefined) {
      style = restyled(style, codes.split(";").map(Number));
    } else if (run === "\n") {
      [x, y] = [0, y + 1];
    } else {
      const cells = [...run].length * (WIDE.test(run) ? 2 : 1);
      const [ink, paper] = style.reversed ? [theme.paper, theme.ink] : [style.ink ?? theme.ink, style.paper];
      if (paper) shapes.push(box(x, y, cells, 1, paper));
      if (style.underlined) shapes.push(box(x, y + 0.92, cells, 0.06, ink));
      for (const [left, top, width, height, opacity] of BOXES[other] ?? []) {
        const lefts = width === 8 ? [x] : Array.from({ length: cells }, (_, cell) => x + cell + left / 8);
        shapes.push(...lefts.map((at) => box(at, y + top / 8, width === 8 ? cells : width / 8, height / 8, ink, opacity)));
      }
      if (!BOXES[other] && other !== " ") {
        const text = run.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
        const place = `x="${round(x * WIDTH)}" y="${y * HEIGHT + 13.5}" textLength="${round(cells * WIDTH)}"`;
        shapes.push(`<text ${place} fill="${ink}"${style.bold ? ' font-weight="bold"' : ""}>${text}</text>`);
      }
      x += cells;
    }
  }
  const [width, height] = [Math.ceil(columns * WIDTH) + 2 * MARGIN, rows * HEIGHT + 2 * MARGIN];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="Menlo, 'DejaVu Sans Mono', Consolas, monospace" font-size="14">
<rect width="100%" height="100%" rx="8" fill="${theme.paper}"/>
<g transform="translate(${MARGIN} ${MARGIN})" shape-rendering="crispEdges">
${shapes.join("\n")}
</g>
</svg>`;
}

const { values: options, positionals: command } = parseArgs({
  allowPositionals: true,
  options: { size: { type: "string", default: "100x30" }, keys: { type: "string", default: "" }, light: { type: "boolean" } },
});
const size = options.size.split("x").map(Number);
/** @type {(...args: string[]) => string} */
const tmux = (...args) => execFileSync("tmux", ["-u", "-f", "/dev/null", "-L", `screenshot-${process.pid}`, ...args], { encoding: "utf8" });

/** The screen, once the UI is up and has nothing left to add up. @type {() => Promise<string>} */
async function settled() {
  for (const start = Date.now(); Date.now() - start < GIVE_UP_MS; ) {
    await sleep(500);
    const screen = tmux("capture-pane", "-p", "-e", "-N");
    if (tmux("display", "-p", "#{alternate_on}").trim() === "1" && screen.trim() && !screen.includes("updating…")) return screen;
  }
  throw new Error("the UI did not appear");
}

tmux("new-session", "-d", "-x", String(size[0]), "-y", String(size[1]), "env", "-u", "NO_COLOR", ...command);
try {
  let screen = await settled();
  for (const key of options.keys.split(" ").filter(Boolean)) {
    tmux("send-keys", key);
    screen = await settled();
  }
  console.log(draw(screen, size, options.light ? { ink: "#1f2328", paper: "#ffffff" } : { ink: "#d8dee6", paper: "#14171c" }));
} finally {
  tmux("kill-server");
}
