import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

import { writeCpuProfile } from '../lib/profiles.mjs';

export const about = 'from a key press to the redrawn screen, on a million samples in a terminal of 200×60';

/** Keys for each view: moving, zooming, sorting, searching and filtering. */
const TOURS = {
  overview: '1jjjjGgmm',
  flame: '2jjjjlll\rjjhcciijjG/visit\rnnn\x7f\x7fmmff',
  functions: '3jjjGgsssSljj\rd\x7f/99\rnn\x7fmm',
  source: '3go]]][jjkk\x7f',
  timeline: '8lll lllllllll 2jj3x',
};

/** Every frame ends by hiding the cursor. */
const FRAME_END = '\x1b[?25l';

/** While sums are under way the UI draws every 10 ms, so a silence this long means that they are done. */
const QUIET_MS = 250;

/** @param {import('../lib/bench.mjs').Bench} bench */
export async function run(bench) {
  const tours = Object.entries(TOURS).filter(([name]) => bench.wants(`redraw/${name}`));
  if (tours.length === 0) return;
  const [profile, pidFile] = [bench.file('million.cpuprofile'), bench.file('ui.pid')];
  writeCpuProfile(profile, { nodes: 100_000, samples: 1_000_000 });
  // util-linux's `script` supplies the pseudo-terminal.
  const command = 'stty cols 200 rows 60; echo $$ >"$PID_FILE"; exec "$TICKSCOPE" view "$PROFILE"';
  const variables = { SHELL: 'sh', TERM: 'xterm-256color', TICKSCOPE: bench.tickscope, PROFILE: profile, PID_FILE: pidFile };
  const terminal = spawn('script', ['-qec', command, '/dev/null'], { env: { ...process.env, ...variables } });
  /** @type {number[]} when each frame arrived */
  const frames = [];
  terminal.stdout.on('data', (/** @type {Buffer} */ bytes) => bytes.includes(FRAME_END) && frames.push(performance.now()));
  const ended = once(terminal, 'close');
  const settle = async () => {
    while (frames.length === 0 || performance.now() - frames[frames.length - 1] < QUIET_MS) {
      if (terminal.exitCode !== null) throw new Error(`the UI ended with ${terminal.exitCode}`);
      await sleep(20);
    }
  };
  await settle();
  const schedstat = `/proc/${parseInt(fs.readFileSync(pidFile, 'utf8'), 10)}/schedstat`;
  const cpuMs = () => parseInt(fs.readFileSync(schedstat, 'utf8'), 10) / 1e6;

  for (const [name, keys] of tours) {
    const worst = { redraw: 0, complete: 0, cpu: 0 };
    for (const key of keys) {
      frames.length = 0;
      const [cpu, pressed] = [cpuMs(), performance.now()];
      terminal.stdin.write(key);
      await settle();
      worst.redraw = Math.max(worst.redraw, frames[0] - pressed);
      worst.complete = Math.max(worst.complete, frames[frames.length - 1] - pressed);
      worst.cpu = Math.max(worst.cpu, (cpuMs() - cpu) / frames.length);
    }
    const note = `${worst.cpu.toFixed(1)} ms of CPU a frame; all sums shown within ${worst.complete.toFixed(0)} ms`;
    bench.row(`redraw/${name}, worst of ${keys.length} keys`, { ours: worst.redraw, unit: 'ms', atMost: 16, note });
  }
  terminal.stdin.write('q');
  await ended;
}
