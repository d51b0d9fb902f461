const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { promisify } = require('node:util');
const attempt = (action) => {
  try {
    console.log(action());
  } catch (error) {
    console.log(error.message, { ...error });
  }
};

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'files-'));
process.chdir(folder);
console.log(
  path.relative(folder, fs.mkdirSync('a/b/c', { recursive: true })),
  fs.mkdirSync('a/b', { recursive: true }),
);
fs.writeFileSync('a/one.txt', 'héllo');
fs.appendFileSync('a/one.txt', Buffer.from(' world'));
fs.copyFileSync('a/one.txt', 'a/b/two.txt');
fs.symlinkSync('one.txt', 'a/link');
fs.cpSync('a', 'copy/a', { recursive: true, filter: (name) => !name.endsWith('c') });
console.log(
  fs.readdirSync('copy/a/b', 'buffer'),
  fs.statSync('a', { bigint: true }).mtimeNs > 10n ** 18n,
);
const listing = fs.opendirSync('copy/a/b');
console.log(listing.readSync().name, listing.readSync(), listing.closeSync());
console.log(path.relative('.', fs.readlinkSync('copy/a/link')), fs.statSync('copy/a/one.txt').size);
console.log(
  fs.readFileSync('a/link', 'utf8'),
  fs.readFileSync('a/one.txt'),
  fs.readFileSync(new URL(`file://${folder}/a/one.txt`), { encoding: 'base64' }),
);
console.log(
  fs.readdirSync('a', { recursive: true }).sort(),
  fs
    .readdirSync('a', { withFileTypes: true })
    .map((entry) => [entry.name, entry.isFile(), entry.isDirectory()]),
);
fs.utimesSync('a/one.txt', 1, new Date(2500));
fs.chmodSync('a/one.txt', 0o640);
const stats = fs.statSync('a/link');
console.log(
  stats.size,
  stats.mtime,
  stats.mode.toString(8),
  stats.isFile(),
  fs.lstatSync('a/link').isSymbolicLink(),
  fs.readlinkSync('a/link'),
  path.basename(fs.realpathSync('a/link')),
);
console.log(
  fs.existsSync('a'),
  fs.existsSync('z'),
  fs.existsSync(null),
  fs.statSync('z', { throwIfNoEntry: false }),
);
const fd = fs.openSync('a/data', 'w+');
const into = Buffer.alloc(4);
console.log(
  fs.writeSync(fd, 'abcdef'),
  fs.writeSync(fd, Buffer.from('XYZ'), 1, 2, 0),
  fs.readSync(fd, into, 1, 3, 1),
  into,
  fs.fstatSync(fd).size,
);
fs.closeSync(fd);
attempt(() => fs.readSync(fd, into));
attempt(() => fs.readFileSync('missing'));
attempt(() => fs.readFileSync('a'));
attempt(() => fs.readFileSync({}));
attempt(() => fs.mkdirSync('a'));
attempt(() => fs.rmdirSync('a'));
attempt(() => fs.renameSync('missing', 'other'));
attempt(() => fs.readdirSync('a/data'));
attempt(() => fs.writeFileSync('a/data', '', { flag: 'wx' }));

fs.readFile('missing', async (error) => {
  console.log(error.code, await promisify(fs.readFile)('a/data', 'latin1'));
  await fs.promises.writeFile('a/later', 'soon');
  const handle = await fs.promises.open('a/later');
  console.log(await handle.readFile('utf8'), (await handle.stat()).size, await handle.close());
  console.log(await fs.promises.access('missing').catch((error) => error.message));
  process.chdir('/');
  await fs.promises.rm(folder, { recursive: true });
  console.log(fs.existsSync(folder));
});

const samples = [
  '',
  '.',
  '..',
  '/',
  '//',
  'a',
  'a/',
  '/a',
  '//a',
  'a/../..',
  '/a/./b//../c.tar.gz',
  '.rc',
  'a.',
  '/../x/',
  'a/b.c/d',
];
for (const sample of samples) {
  console.log(
    JSON.stringify([
      path.normalize(sample),
      path.dirname(sample),
      path.basename(sample, '.gz'),
      path.extname(sample),
      path.parse(sample),
      path.format(path.parse(sample)),
    ]),
  );
  console.log(
    JSON.stringify(
      samples.map((other) => [
        path.join(sample, other),
        path.resolve('/r', sample, other),
        path.relative(`/r/${sample}`, `/r/${other}`),
      ]),
    ),
  );
}
console.log(
  os.EOL,
  os.platform(),
  os.arch(),
  os.type(),
  os.hostname(),
  os.homedir(),
  os.cpus().length > 0,
  os.totalmem() > 0,
);
