const fs = require('node:fs');
const os = require('node:os');
const readline = require('node:readline');
const stream = require('node:stream');
const consumers = require('node:stream/consumers');
const { finished, pipeline } = require('node:stream/promises');
const { inherits } = require('node:util');
const { Duplex, PassThrough, Readable, Transform, Writable } = stream;

let log = [];
const note = (...parts) => void log.push(parts.join(':'));
const watch = (label, target, names = 'end finish drain close error') => {
  for (const name of names.split(' '))
    target.on(name, (detail) => note(label, name, detail?.code ?? detail?.message ?? ''));
  return target;
};
const settle = async () => {
  for (let turn = 0; turn < 30; turn++) await new Promise(setImmediate);
};
const counter = (limit, options) => {
  let next = 0;
  return new Readable({
    ...options,
    read() {
      this.push(next < limit ? `${next++}` : null);
    },
  });
};
const slowSink = (options) =>
  new Writable({
    ...options,
    write(chunk, encoding, done) {
      note('write', chunk, encoding);
      setImmediate(done);
    },
  });

const cases = {
  flowing: () => watch('r', counter(3)).on('data', (chunk) => note(chunk)),
  paused() {
    const source = watch('r', counter(8, { highWaterMark: 4 }));
    source.on('readable', () => {
      for (let chunk; (chunk = source.read(3)) !== null;) note(chunk);
    });
  },
  unshift() {
    const source = new Readable({ read() {} });
    source.push('abc');
    source.push(Uint8Array.of(100));
    source.unshift(source.read(2).subarray(1));
    note(source.readableLength, source.read(9), source.read(), source.isPaused());
  },
  splitCharacters() {
    const source = new Readable({ encoding: 'utf8', read() {} }).on('data', note);
    for (const byte of Buffer.from('é😀')) source.push(Buffer.of(byte));
    source.push(null);
    watch('r', source).push('late');
  },
  backPressure: () =>
    watch('r', counter(5, { highWaterMark: 1 })).pipe(watch('w', slowSink({ highWaterMark: 2 }))),
  twoSinks() {
    const source = counter(3, { objectMode: true });
    source.pipe(slowSink({ objectMode: true, highWaterMark: 1 }));
    source.pipe(watch('p', new PassThrough())).on('data', note);
  },
  corked() {
    const sink = new Writable({
      writev: (chunks, done) => done(note(chunks.map(({ chunk }) => chunk).join('+'))),
      final: (done) => done(note('final')),
    });
    watch('w', sink).cork();
    sink.write('a', () => note('wrote'));
    sink.write('62', 'hex');
    note(sink.writableLength, sink.writableCorked);
    sink.end('c', () => note('ended', sink.writableFinished));
  },
  writeAfterEnd: () =>
    watch('w', slowSink())
      .end('a')
      .write('b', (error) => note(error.code)),
  failedWrite() {
    const sink = watch(
      'w',
      new Writable({ write: (chunk, encoding, done) => setImmediate(done, new Error('full')) }),
    );
    for (const chunk of 'ab') sink.write(chunk, (error) => note(chunk, error.message));
  },
  construct() {
    const sink = slowSink({
      construct: (done) => setImmediate(() => done(note('constructed'))),
      destroy: (error, done) => done(note('destroyed', error)),
    });
    watch('w', sink).end('a');
  },
  oldStyleSubclass() {
    function Upper() {
      Transform.call(this);
    }
    inherits(Upper, Transform);
    Upper.prototype._transform = (chunk, encoding, done) => done(null, `${chunk}`.toUpperCase());
    Upper.prototype._flush = (done) => done(null, '!');
    const upper = watch('t', new Upper()).on('data', note);
    note(upper instanceof Writable, upper instanceof stream, counter(0) instanceof Writable);
    upper.end('ab');
  },
  halfOpen: () =>
    watch(
      'd',
      new Duplex({
        allowHalfOpen: false,
        read() {
          this.push(null);
        },
      }),
    ).resume(),
  async iteration() {
    const source = counter(99, { objectMode: true });
    for await (const chunk of source) if (chunk === '2') break;
    note(
      source.destroyed,
      await Readable.from([1, 2, 3, 4])
        .filter((n) => n % 2)
        .map(async (n) => n * 2)
        .toArray(),
    );
    note((await consumers.json(Readable.from(['{"a"', ':1}']))).a);
  },
  async pipelines() {
    const double = async function* (source) {
      for await (const chunk of source) yield `${chunk}`.repeat(2);
    };
    note(await pipeline(['a', 'b'], new PassThrough({ objectMode: true }), double, consumers.text));
    const stages = [
      counter(Infinity),
      new Transform({ transform: (chunk, encoding, done) => done(new Error('bad')) }),
      slowSink(),
    ];
    await pipeline(stages).catch((error) =>
      note(
        error.message,
        stages.map((stage) => stage.destroyed),
      ),
    );
    await pipeline(counter(1e3, { highWaterMark: 1 }), new PassThrough({ highWaterMark: 1 }), {
      signal: AbortSignal.abort(),
    }).catch((error) => note(error.name));
    await finished(counter(1).destroy()).catch((error) => note(error.code));
    await pipeline(Readable.from(['to ', 'stdout\n']), process.stdout, { end: false });
  },
  async files() {
    const folder = fs.mkdtempSync(`${os.tmpdir()}/streams-`);
    const file = watch('w', fs.createWriteStream(`${folder}/a`), 'ready finish close');
    await pipeline(Readable.from(['one\r', '\ntwo\n\n', 'thrée']), file);
    note(
      file.bytesWritten,
      await consumers.text(fs.createReadStream(file.path, { start: 1, end: 6, highWaterMark: 4 })),
    );
    const input = fs.createReadStream(file.path, { highWaterMark: 2 });
    for await (const line of readline.createInterface({ input, crlfDelay: Infinity }))
      note(`<${line}>`);
    await finished(watch('r', fs.createReadStream(`${folder}/missing`))).catch(() => {});
    fs.rmSync(folder, { recursive: true });
  },
  questions() {
    const input = new PassThrough();
    const lines = watch('l', readline.createInterface({ input, output: slowSink() }), 'close');
    lines.on('line', note).question('name? ', (answer) => note('answer', answer));
    input.end('a\nb\nc');
  },
};

(async () => {
  for (const [name, run] of Object.entries(cases)) {
    log = [];
    await run();
    await settle();
    console.log(name, JSON.stringify(log));
  }
})();
