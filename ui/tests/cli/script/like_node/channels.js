const { AsyncLocalStorage, AsyncResource } = require('node:async_hooks');
const diagnostics = require('node:diagnostics_channel');
const { setTimeout: sleep } = require('node:timers/promises');

async function storage() {
  const local = new AsyncLocalStorage();
  const schedulers = [
    setTimeout,
    setImmediate,
    process.nextTick,
    queueMicrotask,
    (done) => require('fs').stat('.', done),
  ];
  const follow = async () => {
    const seen = [];
    for (const schedule of schedulers)
      seen.push(await new Promise((resolve) => schedule(() => resolve(local.getStore()))));
    await { then: (resolve) => resolve(seen.push(local.getStore())) };
    return [...seen, local.getStore(), local.exit(() => local.getStore())].join();
  };
  const bound = local.run('bound', () => AsyncResource.bind(() => local.getStore()));
  console.log(
    await Promise.all([local.run('a', follow), local.run('b', follow), follow()]),
    bound(),
    local.getStore(),
  );
}

async function tracing() {
  const tracer = diagnostics.tracingChannel('job');
  const before = diagnostics.hasSubscribers('tracing:job:start');
  for (const stage of ['start', 'end', 'asyncStart', 'asyncEnd', 'error'])
    tracer[stage].subscribe((context, name) => console.log(name, context));
  console.log(
    before,
    diagnostics.hasSubscribers('tracing:job:start'),
    tracer.traceSync((a) => a + 1, {}, null, 1),
  );
  await tracer.tracePromise(() => Promise.reject('no')).catch(console.log);
  tracer.traceCallback((done) => done(null, 3), 0, {}, null, console.log);
}

async function messages() {
  const { port1, port2 } = new MessageChannel();
  const message = { list: [1] };
  port1.postMessage(message);
  message.list.push(2);
  console.log((await new Promise((resolve) => (port2.onmessage = resolve))).data);
  port2.postMessage('back');
  console.log(await new Promise((resolve) => port1.once('message', resolve)));
  port1.close();
}

async function webStreams() {
  const blob = new Blob(['hé', Uint8Array.of(33), new File(['?'], 'name')], { type: 'A/B' });
  console.log(blob, await blob.slice(1, -1).text());
  for await (const chunk of blob.slice(0, 1).stream()) console.log(chunk);
  let pulls = 0;
  const numbers = new ReadableStream(
    { pull: (controller) => controller.enqueue(++pulls), cancel: console.log },
    { highWaterMark: 3 },
  );
  await sleep(1);
  const reader = numbers.getReader();
  console.log(pulls, numbers.locked, await reader.read());
  await reader.cancel('enough');
  console.log(await reader.read());
  await new ReadableStream({ pull: () => Promise.reject('broken') })
    .getReader()
    .read()
    .catch(console.log);
}

async function webPipes() {
  const upper = () =>
    new TransformStream({
      transform: (text, output) => output.enqueue(text.toUpperCase()),
      flush: (output) => output.enqueue('!'),
    });
  const printer = () =>
    new WritableStream({
      write: (text) => sleep(1).then(() => console.log(text)),
      close: () => console.log('closed'),
      abort: (error) => console.log('aborted', error.name),
    });
  await ReadableStream.from(['a', 'b'])
    .pipeThrough(upper())
    .pipeThrough(new TransformStream())
    .pipeTo(printer());
  await ReadableStream.from([1])
    .pipeThrough(upper())
    .pipeTo(printer())
    .catch((error) => console.log(error.name));
  const idle = new ReadableStream({ cancel: (reason) => console.log('cancelled', reason) });
  await idle
    .pipeTo(new WritableStream({ start: () => Promise.reject('refused') }))
    .catch(console.log);
  const writer = printer().getWriter();
  writer.write('full');
  console.log(writer.desiredSize, await writer.ready, writer.desiredSize, await writer.close());
}

storage().then(tracing).then(messages).then(webStreams).then(webPipes);
